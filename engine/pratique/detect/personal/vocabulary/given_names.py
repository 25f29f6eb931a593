"""Common given names, which tell "Mira's number" from "Tesco's number". Most that are words are left out."""

NAMES = """
    aaliyah aarav aaron abby abdul abdullah abigail adaeze adam adele adil aditi aditya adrian adriana
    agnieszka ahmad ahmed aidan aiko aileen aisha ajay akash akira akua alan albert alberto alejandra
    alejandro aleksandra alessandro alex alexander alexandra alexei alexis alfie alfred ali alice alicia
    alina alison alistair allison alvaro alyssa amal amanda amara amelia amelie amina amir amira amit amy
    ana ananya anaya anders andre andrea andreas andrew andrzej andy aneta angela angelica angus anika anil
    anita anja anjali anke ann anna annabel anne annie annika anthony antoine anton antonio anya aoife
    archie ariana arjun arlo arnold arthur arun asha ashley ashok asif astrid audrey ava ayesha aylin ayse
    barbara barry beatrice beatriz becky belinda ben benjamin bernard beth bethany betty bianca bilal birgit
    blake bob bogdan boris brad bradley brandon brenda brendan brett brian bridget brittany brooke bruce
    bruno bryan bryn caitlin caleb callum calvin cameron camila camille carina carl carla carlos carmen
    carol caroline carolyn carrie carys casey cassie catherine cecilia celia chad chandra charles charlie
    chen cheryl chiara chidi chinedu chioma chloe chris christina christine christopher ciara ciaran cindy
    claire clara clare claudia clive cody colin colleen connor conor courtney craig cristina curtis cynthia
    damian damien dan dana daniel daniela danielle danny daria dario darius darren dave david davide debbie
    deborah declan deepa deepak delia denise dennis derek desmond diana diane diego dilip dimitri dina
    dinesh divya dmitri dmitry dolores dominic donal donald donna doris dorothy douglas dwayne dylan eamon
    eddie edith edna eduardo edward efua eileen ekaterina elaine eleanor elena eli elias elif elijah elin
    elisa elise eliza elizabeth ella ellen ellie elliot eloise elsa elsie emeka emil emilia emily emma emre
    enrique eric erica erik erika erin esme esteban esther ethan eugene eva evan evelyn evie ewa ezra fabian
    fabio faisal farah farid fatima felicity felipe felix femi fergus fernanda fernando finn fiona florian
    frances francesca francesco francis francisco francois fred freddie freya gabriel gabriela gail gareth
    gary gavin gemma geoff george georgina gerald geraldine gideon gillian gina giovanni giulia giuseppe
    glenn gloria goran gordon graham greg gregory greta gustavo gwen hailey halima hamid hamish hamza hana
    hanna hannah hans harold harriet harry haruki haruto hassan hattie hayley heather hector heidi heike
    helen helena helga henri henrik henry hilary hilda hiroshi holly hugh hugo hussein ian ibrahim idris
    igor ikram ilse imani imogen imran ines ingrid ioana irene irina isaac isabel isabella isabelle isla
    ismail ivan jack jackie jacob jacqueline jake jakob jakub jamal james jamie jane janet janice jared
    jason jasper javier jean jeff jeffrey jenna jennifer jenny jens jeremy jerome jesse jessica jill jim
    joan joanie joanna joanne joao joe joel johan johann johanna john johnny jon jonas jonathan jorge jose
    josef joseph josh joshua josie joyce juan jude judith judy julia julian julie julien juliet jurgen
    justin kamal kamala kara karen karim karin karina karl karthik kasia katarina katarzyna kate katherine
    kathleen kathryn katie katrin katya kavita kayla keira keisha keith kelly ken kendra kenji kenneth kerry
    kevin khadija khalid kieran kim kiran kirsty klaus kofi kristen kristin krzysztof kurt kwame kyle
    lachlan lakshmi lara larry lars latoya laura lauren layla lea leah leanne leigh leila lena leo leon
    leonardo leonie lesley liam lila lillian lily lina linda lindsay lisa liz lois lorenzo lorna lorraine
    lotte louis louise luca lucas lucia lucy luis luisa lukas luke lydia lynn mabel maddie madeline maeve
    magdalena maggie magnus mahmoud maisie malcolm malik mandy manish manuel marc marcel marcia marco marcos
    marcus marek margaret margot maria mariam marian mariana marie marina mario marion marisa marisol mark
    marlene marnie marta martha martin martina mary maryam mateo matilda matt matteo matthew matthias
    maureen maxine maya meera megan mehmet mei melanie melissa meredith mia michael michelle miguel mika
    mike mikhail mila milo min minh mira miranda miriam mohamed mohammad mohammed moira molly monica monika
    morag muhammad mustafa nadia nadine nancy naomi nasir natalia natalie natasha nathalie nathan neha neil
    nell ngozi niamh nicholas nick nico nicola nicolas nicole nigel nikhil nikita nikolai nils nina nisha
    noah noel noemi noor nora nuala odile oksana oleg olga oliver olivia ollie olu omar orla oscar oskar
    owen pablo paige pamela paola paolo patrice patricia patrick paul paula pauline pawel pedro penelope
    peter petra petros phil philip philippe phoebe pierre piotr polly pooja pradeep prakash preeti priya
    priyanka quentin rachel rafael rahim rahul raj rajesh ralph ramesh ramon randall rania raquel rashid
    ravi raymond rebecca reece renata renee reza rhian rhys ricardo richard ricky riley rita rob robert
    roberto rodrigo roger rohan rohit roland ronald ronan rory rosa rosalind rosie ross rowan roxanne roy
    rufus rupert ruth ryan sabine sabrina sadia saeed sakura sally salma sam samantha samir samira samuel
    sandeep sandra sanjay saoirse sara sarah sasha saul scott sean sebastian selena selma sergei sergio seth
    shane shannon sharon shaun sheila shirley shona shreya sian sigrid silvia simon simone simran sinead
    siobhan sneha sofia sofie sonia sonja sophia sophie soren stacey stefan stella stephanie stephen steve
    steven stuart sunil sunita suresh susan susanne suzanne sven svetlana sylvia takeshi tamara tamsin tanya
    tara tariq tatiana tatum teresa terry tess tessa thandi thandiwe thea theo theresa thomas tiago tiffany
    tim timothy tina tobias toby todd tom tomas tomasz tommy tony tracy travis trevor tristan tunde tyler
    ulrike ursula usha usman valentina valerie vanessa vera veronica vicky victor vijay vikram viktor
    vincent vivek vivian vladimir walter wanda wei wendy wesley william wojciech wolfgang xavier yara yasmin
    yasmine yolanda yosef yuki yuri yusuf yvonne zach zachary zahra zainab zara zeke zeynep zoe zofia
"""
