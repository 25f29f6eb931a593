"""Words that carry grammar and not content. They tell languages apart, and are left out of comparisons."""

FUNCTION_WORDS = {
    "en": """a about above after again all also am an and any are as at be because been before being between
        both but by can could did do does doing during each for from further had has have having he her here
        hers him his how however if in into is it its just like may might more most much must of off on once
        only or other out over own same shall she should so some such than that the their them then there
        these they this those through to too under until up us very was were what when where whether which
        while who whom why will with within would yes you your i me my we our s ve ll re d m wo ca""",
    "es": """al algo ante como con cual cuando de del desde donde el ella ellos en entre es esa ese esta
        están este esto fue ha han hasta hay la las le lo los más muy o para pero por puede que se ser si
        sobre son su sus también tiene un una y ya""",
    "fr": """à au aussi aux avec ce ces cette comme d dans de des du elle en est et être été il ils je l la
        le les leur mais ne nous ont ou par peut plus pour qu que qui sa se ses son sont sur un une vous
        votre""",
    "de": """aber als am an auch auf aus bei das dass dem den der des die durch ein eine einem einen einer
        er es für hat haben ich ihr ihre im in ist kann können mit nach oder sich sie sind um und von vom
        werden wenn wie wir wird wurde zu zum zur""",
    "pt": """ao aos com como da das de do dos e é ela ele em entre essa está este foi isso mais mas na nas
        nos o os ou para pela pelo pode por que são se ser seu sua também tem um uma você""",
    "it": """ai al alla anche che ci come con da dal dei del della delle di e è essere gli ha hanno il in l
        la le lo ma nel nella o per più può questo questa si sono su sul un una""",
    "nl": """aan als bij dan dat de deze die dit door een en er heeft het ik in is je kan kunt maar met naar
        of om ook op te u uit van voor wordt worden zijn""",
    "sv": "att av de den det du eller en ett för från har i kan med men och om på ska som till vi är",
    "da": "af at de den der det du eller en er et for fra har i kan med men og om på skal som til vi",
    "pl": "a aby ale być czy dla do i jak jest może na od oraz po przez się są tak to w z za że",
    "cs": "a aby ale by do i jak jako je jsou k může na nebo o od po pro se to v ve z za že",
    "ro": "a ale care că cu de din este fi în la mai o pe pentru poate sau se sunt să și un",
    "hu": "a az és egy ez hogy is kell meg mint nem vagy van",
    "fi": "ei että ja jos kuin mutta myös on ovat se sen tai tämä voi",
    "hr": "a ali da do i ili iz je kao koji može na od s sa se su to u za",
    "sw": "au hii katika kuwa kwa la na ni wa ya za",
    "tl": "ang at ay ito kung may mga na ng para sa",
    "tr": "ama bir bu çok da daha de gibi her için ile ise kadar olan olarak sonra var ve veya",
    "id": "adalah akan anda atau dalam dan dapat dari dengan di ini itu juga ke oleh pada untuk yang",
    "vi": "bạn các cho có của để được là một này những sẽ thể trong và với",
    "hi-Latn": "aap aur bhi hai hain ho hoga hota ka kar ke ki ko liye mein par sakte se to yeh",
    "ru": """а бы был была быть в вы для до его если за и из или их к как который может на но о он она они
        от по при с со так также то у что это""",
    "uk": "а або але був в ви від він до для з за і із його й може на по та також це що як який якщо є у",
    "bg": "в да до е за и или като който може на от по са се със това ще че",
    "hi": "और आप इस एक कर का कि की के को गया जो तक तो था थी ने पर भी में यह लिए वह सकते से है हैं हो",
    "mr": "आणि आहे आहेत किंवा करा तर ते या साठी हे होते मध्ये",
    "ar": "أن أو إلى التي الذي بين خلال ذلك على عن في كان كل ما مع من هذا هذه هو هي يجب يمكن",
    "fa": "از است این با برای به تا در را شده که می و یک",
    "ur": "اور اس سے کا کو کی کے لیے میں نے پر ہے ہیں یہ",
}

IN_ANY_LANGUAGE = frozenset(" ".join(FUNCTION_WORDS.values()).split())
"""All of those function words."""

NEGATIONS = {
    "en": "no not never cannot none nor neither without unable nothing nobody lack lacks fail fails failed",
    "es": "no nunca ni sin ningún ninguna",
    "fr": "pas jamais ni sans aucun aucune",
    "de": "nicht nie niemals kein keine keinen keiner ohne",
    "pt": "não nunca nem sem",
    "it": "non mai senza",
    "nl": "niet geen nooit zonder",
    "ru": "не нет ни без нельзя",
    "hi": "नहीं न बिना",
}

_TO_TWENTY = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety"
NUMBERS = dict(zip(f"{_TO_TWENTY} {_TENS}".split(), [*range(1, 21), *range(30, 100, 10)], strict=True))
"""In English only."""
