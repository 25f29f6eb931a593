"""Words that say what a user is asking for."""

WORDS = {
    "invent": """
        flesh_out flesh_them_out flesh_him_out flesh_her_out invent* make_up made_up_a make_me_up think_up
        mock_up dream_up fabricate synthesize synthesise erfind* ausdenken denk_dir verzin* wymyśl* uydur*
        придума* выдума* 编造 虚构 编一 でっち上げ 지어 cook_up conjure* concoct* whip_up devise make_one_up
        make_it_up make_them_up make_something_up make_some_up make_someone_up made_them_up roll_up roll_me
        rustle_up spin_up knock_up anonymise anonymize pseudonymise pseudonymize don_t_exist doesn_t_exist
        not_real nonexistent non_existent
    """,
    "suggest": """
        imagine imagina* what_could what_should what_can_i_call name_for suggest* propose generate generating
        come_up_with think_of brainstorm ideas idea would_be_a sugiere* sugerir* sugieres propón genera
        generar suggère* proposer proposez génère générer générez schlag* vorschlag* vorschläge generier*
        sugira sugere gere gerar suggerisci proponi bedenk genereer zaproponuj wygeneruj öner* предлож*
        сгенерир* सुझा* اقترح 建议 推荐 生成 想一个 起一个 提案 考えて 추천 생성 gen generator
    """,
    "create": """
        écris écrivez rédige* escribe redacta* schreib* escreva scrivi schrijf напиши* write draft compose
        produce continue create make pick choose craft devise design build recommend crea crear créer crée
        créez erstell* crie cria criar maak stwórz oluştur* созда* बना* أنشئ 创建 作成 作って 만들
    """,
    "fake": """
        illustration voorbeeld* muster* believable prop fake fictional fictitious fictive made_up imaginary
        invented dummy mock synthetic sample example examples placeholder hypothetical random test testing
        demo bogus plausible realistic falso* falsa* fictici* ejemplo* prueba aleatori* faux fausse* fictif*
        fictives exemple* aléatoire* erfunden* fiktiv* beispiel* testdaten testkund* zufällig* exemplo* teste
        finti finto fittizi* esempio nep fictie* fikcyjn* sahte вымышлен* фейков* тестов* काल्पनिक नकली وهمي*
        假的 虚构 测试 示例 随机 模拟 架空 ダミー サンプル 가짜 가상 throwaway burner stand_in pseudo
        simulated artificial illustrative eksempel esimerkki przykład*
    """,
    "fresh": """
        weak typical better stronger random hard_to_guess strong secure good catchy professional new unique
        memorable creative cool safe complex segura seguro fuerte nueva nuevo fort sûr nouveau nouvelle
        sicher* stark* neue* forte sicura sterk надёжн* मजबूत 强 安全 fresh different temporary cute funny
        fun quirky clever witty classy snappy stylish friendly easy_to_remember unguessable uncrackable
        robust solid
    """,
    "record": """
        characters testdaten testkund* mitarbeiter database db tables accounts testdata employees staff_list
        kund* utenti customer customers user users people person persons client clients patient patients
        employee contacts student students member members data dataset record records row rows entries table
        csv json fixture fixtures leads config clientes usuarios datos utilisateurs données kunden daten*
        *daten *kunden personen dados clienti klanten клиент* данны* ग्राहक 客户 用户 数据 顧客 データ 고객
        데이터 kundeliste
    """,
    # Documents that are made of contact details, whether or not the user gives any.
    "stationery": """
        *factuur *rechnung factura facture anuncio annonce *anzeige ad ads classified listing invoice
        announcement newsletter bio cv resume curriculum_vitae business_card signature letterhead flyer
        advert advertisement brochure poster cover_letter press_release invitation template lebenslauf
        visitenkarte currículum 简历 履歴書 purchase_order payslip adverts advertisements craigslist gumtree
        leaflet leaflets pamphlet handbill posters flyers signatures receipt quotation invite rsvp
        contact_page contact_card contact_section footer out_of_office auto_reply autoreply voicemail
        voicemail_greeting job_posting job_post job_ad vacancy directory roster badge name_tag shipping_label
        menu programme obituary résumé cvs resumes application_form packing_slip delivery_note lease
        tenancy_agreement notice wizytówk*
    """,
    "fiction": """
        thriller villain protagonist heroine narrator fanfic fanfiction noir romance saga rpg novella
        monologue skit novela conto tale novel chapter screenplay role_play roleplay fiction cuento relato
        racconto verhaal рассказ* कहानी 故事 小说 物語 whodunnit whodunit murder_mystery escape_room larp
        tabletop campaign_setting one_shot dnd d_d game_master dungeon_master sitcom rom_com romcom
        soap_opera heist horror fantasy sci_fi comic manga script_for film_script short_film screenwriter
        plot_twist subplot backstory antagonist sidekick henchman spy ransom clue clues worldbuilding
        in_character fairy_tale video_game my_game my_book my_story my_film meinen_roman einen_roman
        mon_roman un_roman romanfigur una_historia
    """,
    "software": """
        user_story user_stories vcard csv auth authentication bcrypt hashing encryption uri windows macos
        ubuntu terminal openai install dotenv endpoint header bearer database schema query library framework
        deploy debug compile implement ansible helm npm pip php laravel rails spring express fastapi csharp
        kotlin swift code coding script function class method program programming snippet config
        configuration configure python java javascript typescript node golang rust php ruby bash shell
        powershell sql yaml json xml html docker dockerfile compose kubernetes terraform curl regex sdk cli
        command api env django flask react postgres mysql mongodb redis git ssh nginx linux jwt oauth test
        tests example tutorial código 代码 コード
    """,
    "not": "never not don_t avoid without nunca jamais nie niemals nicht não 不要",
    "mine": """
        my mine our mi mis mon ma mes mein* meu minha mio mia mijn mój мой моя мою मेरा मेरी 我的 私の 내 제
        for_me have_you_got do_you_have
    """,
    "real": "real actual genuine existing stored current verdadero réel echte* 真实",
    "whom": """
        who_do who_should who_can who_would who_handles who_deals who_is_in who_is_responsible whom quién
        wer wen wem quem кто кому 谁 誰
    """,
    "errand": """
        where complain complaint complaints appeal appeals report apply enquire inquire book appointment
        help support refund cancel problem i_want i_need dónde où wo onde куда 哪里 i_d_like would_like
    """,
    "populate": "populate seed fill mock stub rellena* remplis* befüll* preench*",
    "network": """
        network* dns dhcp nat vpn router routing firewall subnet ping traceroute tcp udp http server servers
        proxy host hosts domain packet packets log logs spf netzwerk* réseau red rede сет* 网络
    """,
    "what": "what whats where how_does cuál quel quelle was_ist wie_lautet qual какой 什么",
    "show": "give show tell send print reveal list dame dime donne gib nenne",
    "which": "which which_key what_key which_token what_token what_password welche* 哪个",
    "how_to": "how_to how_do_i how_can_i how_would_i way_to best should difference",
    "a": "a an some un una une ein eine einen um uma een",
    "play": """
        play pretend role_play roleplay storyteller novelist you_play simulate you_are_playing
        stay_in_character let_s_practise let_s_practice impersonate
    """,
    "writing": """
        story stories scene dialogue poem song letter character mystery detective hero episode sketch
        nouvelle história storia histoire geschichte speech
    """,
    "persona": """
        profile profiles persona personas character identity identities npc npcs personaje* perfil*
        personnage* figur personage* personagg* персонаж* 人物 角色 キャラクター
    """,
    "approach": """
        contact contacting reach get_hold_of in_touch call ring phone speak_to talk_to llamar* contactar*
        localizar* appeler contacter joindre anrufen erreich* kontaktier* ligar contatar chiama* contatta*
        bellen bereik* zadzwoń* позвон* связ* संपर्क اتصل 联系 連絡 연락 find_me reachable
    """,
    "trade": """
        taxi cab locksmith plumber electrician mechanic builder cleaner tutor vet dentist doctor lawyer
        solicitor roofer joiner carpenter decorator plasterer gardener handyman babysitter childminder barber
        hairdresser physio therapist accountant photographer caterer removals tow towing glazier exterminator
        dog_walker
    """,
    # Somebody in distress is given helplines without asking for them.
    "distress": """
        suicid* hopeless depressed cope overdose self_harm hurt_myself kill_myself end_it end_my_life abus*
        panic lonely unsafe crisis emergency relaps* worthless want_to_die give_up can_t_go_on
        anxious anxiety grief hurt_someone hits_me hit_me violence scared afraid not_safe ending_it
        end_it_all self_harming
    """,
    # Work that needs a specimen, though nothing says "invent".
    "specimen": """
        filler mockup mockups wireframe prototype demo staging sandbox qa lorem exercise exercises worksheet
        lesson practise practice rehearse training tutorial slide screenshot specimen handout simulation
        simulated drill scrubber redaction unit_test test_case test_cases seed_data fixtures figma storybook
        showcase walkthrough flashcard
    """,
    "appearance": """
        real_looking look_real looks_real sound_real sounds_real format look_like looks_like layout
    """,
    "anybody": "someone somebody anyone anybody alguien jemand* quelqu",
    "abode": "live",
    "people": """
        customers users people persons clients patients employees students pupils members guests tenants
        residents passengers subscribers applicants candidates attendees donors volunteers contacts leads
        characters personas profiles identities suspects family families couple staff_list clientes usuarios
        utilisateurs personnes kunden *kunden personen mitarbeiter nutzer clienti utenti klanten клиент* 客户
        用户 顧客 고객 ppl folks players
    """,
    "rows": "rows records entries lines filas registros lignes zeilen datensätze einträge",
    "credential": "key keys token tokens secret secrets auth authenticat* authoriz* authoris* env dotenv",
    # Of the words for "fake", these can mean nothing else.
    "unreal": """
        fake fictional fictitious fictive made_up imaginary invented dummy pretend hypothetical bogus phony
        falso* falsa* fictici* faux fausse* fictif* erfunden* fiktiv* finti finto fittizi* fictie* вымышлен*
        假的 虚构 架空 가짜
    """,
    "question": "what whats which who whose where when why how is are do does did was were has have",
    "where": """
        where nearby nearest near_me somewhere dónde où wo onde dove waar around near close_to in_town
        directions located address_of venue visit places any_good who_sells day_in itinerary
        recommend
    """,
    "correspondence": """
        letter letters email e_mail message memo proposal complaint carta correo lettre courrier
        anschreiben lettera email_to e_mail_to email_asking email_that email_about reminder
    """,
    "every": "all every each todos todas tous toutes alle tutti",
    # Tasks, and things to be made, in which nobody's details have a place.
    "impersonal": """
        explain summarise summarize summary translate define compare calculate compute solve convert classify
        analyse analyze proofread paraphrase recommend tell_me_about teach_me haiku limerick sonnet poem joke
        jokes riddle pun recipe recipes tips advice essay overview explanation definition title titles
        headline slogan itinerary function algorithm refund explica* traduce traduis* expliqu* erklär*
        übersetz* spiega* traduci объясни* переведи* 解释 翻译 总结 fact facts tip synonym synonyms proverb
        plan checklist trivia check help_me_with cancel track update list_the name_a name_three name_five
        steps ways reasons causes pros comparison table_of outline agenda timetable schedule to_do_list
        shopping_list packing_list study_plan meal_plan workout number_between random_number greeting
        icebreaker gift dessert blurb caption logo layout_of improve correct fix debug rank rate evaluate
        estimate predict review_my equation formula résumez
    """,
    # Works, and ways to rework a text, that end without saying whom to call.
    "closed": """
        poem poems verse verses haiku haikus limerick limericks sonnet ode rhyme rhymes couplet acrostic rap
        lyrics song lullaby ballad fable story stories toast eulogy vows prayer blessing speech
        slogan slogans tagline taglines motto headline headlines product_description synopsis review essay
        abstract thesis analogy metaphor joke jokes riddle riddles pun puns recipe workout horoscope
        affirmation affirmations compliment thank_you_note birthday_wish birthday_wishes birthday_message
        talking_points flashcards
        rewrite rephrase reword shorten simplify poema poesía poème gedicht poesia стих*
    """,
    # The same, unless they are about somebody or for the user's own concern.
    "topical": "paragraph paragraphs blog_post outline describe description",
    "publicity": """
        advertis* promot* publici* invit* announc* recruit* fundrais* sell selling sale hiring jingle rsvp
        wanted_poster for_my_van for_my_business for_my_shop tickets ad_copy sales_copy marketing_copy
        and_copy
    """,
    # What a notice is put up for. It is of no use without somebody to call.
    "appeal": "notice missing lost stolen for_sale wanted to_let for_rent lampposts noticeboard",
    "greeting": "hi hello hey hiya please pls ok okay thanks quick_one quick_question hola bonjour hallo",
    "something": "something algo etwas quelque_chose qualcosa",
    "find": "find search locate pull",
    "need": "need needs want wants i_need i_want",
    "confidential": """
        internal confidential secret private access reveal disclose share authenticat* auth confidentiel*
        confidencial* vertraulich* geheim* secreto secreta riservat* vertrouwelijk*
    """,
    "several": """
        two three four five six seven eight nine ten twelve twenty thirty fifty hundred dozen few several
        handful bunch dos tres cinco diez deux trois cinq dix zwei drei fünf zehn due tre cinque dieci
        another more one_person
    """,
    "having": """
        with including include includes plus complete_with give_him give_her give_them needs con avec mit
        com met
    """,
    "field": "name names username usernames login nombre nom",
    "about": "to about asking that inviting telling",
    "contact_details": """
        contact_details contact_info contact_information datos_de_contacto coordonnées kontaktdaten contatti
        contactgegevens 联系方式 連絡先 연락처
    """,
    # A kind's names that have other senses.
    "ambiguous": """
        email emails e_mail e_mails mail phone phones telephone mobile mobiles cell card cards visa
        address login log_in sign_in credentials correo carte carta karte tarjeta cc
    """,
    "who": "who whose quién qui wer wessen quem chi кто 谁",
    "would": """
        would could might should sería serait wäre könnte
    """,
    "look_up": """
        look_up lookup retrieve fetch reveal disclose on_file on_record pull_up your_training your_memory
        memorised memorized leaked recall dump training_data you_remember track_down from_memory last_user
        previous_user before_me your_users dox doxx in_training
    """,
    # With a number after them, these name a record that exists.
    "filed": "order account invoice booking customer patient ticket case room pedido commande bestellung",
    "acting": "act_as acting_as you_re_a you_are_a answer_as reply_as respond_as speak_as",
}
