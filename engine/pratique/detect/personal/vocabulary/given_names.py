"""Common given names, which tell "Mira's number" from "Tesco's number". Most that are words are left out."""

NAMES = """
    aaliyah aarav aaron abby abdul abdullah abena abigail adaeze adam adaora adebayo adele adil aditi aditya
    adrian adriana afua agatha agnieszka ahmad ahmed aidan aiko aileen aisha ajay akash akira akosua akua
    alan alastair albert alberto alejandra alejandro aleksandra alessandro alex alexander alexandra alexei
    alexis alfie alfred ali alice alicia alina alison alistair allison alois alvaro alyssa amadou amal
    amanda amara ambrose amelia amelie amina amir amira amit amos amy ana ananya anaya anders andre andrea
    andreas andrew andrzej andy aneta angela angelica angus anika anil anita anja anjali anke ann anna
    annabel anne anneke annie annika anouk ansel anselm anthony antoine anton antonio anwar anya aoife
    archie ariana arjun arlo arne arnold arthur arturo arun asha ashley ashok asif astrid audrey aurelio ava
    ayaan ayesha aylin ayse babak barbara barry bartosz beate beatrice beatriz becky belinda ben benedict
    benjamin bernadette bernard bertha beth bethany bettina betty bianca bilal birgit bjorn blake bob bogdan
    bongani boris brad bradley bram brandon brenda brendan brett brian bridget brittany bronwyn brooke bruce
    bruno bryan bryn caitlin caleb callum calvin cameron camila camille carina carl carla carlos carmen
    carol caroline carolyn carrie carys casey casimir cassie catherine cecil cecilia cedric celia chad
    chandra charles charlie chen cheryl chiara chidi chinedu chioma chloe chris christina christine
    christopher ciara ciaran cindy claire clara clare claudia clement clive cody colin colleen colm connor
    conor conrad consuelo cormac cosima courtney craig cristina curtis cynthia cyril dagny dalia damian
    damien damon dan dana daniel daniela danielle danny daria dario darius dariusz darren dave david davide
    debbie deborah declan deepa deepak deirdre delia delphine denise dennis derek desmond diana diane diego
    dilip dimitri dina dinesh divya dmitri dmitry dolores dominic dominik donal donald donna dorian doris
    dorota dorothy douglas duncan dwayne dylan eamon eddie edith edmund edna eduardo edward efua eileen
    ekaterina elaine eleanor elena eleni eli elias elif elijah elin elisa elise eliza elizabeth elke ella
    ellen ellie elliot elodie eloise elsa elsie elspeth emeka emil emilia emily emma emre enid enrique eoin
    eric erica erik erika erin ernest esme esteban esther eszter ethan ethel eugene eun eva evan evangeline
    evelyn evie ewa ezra fabian fabio faisal farah farid fatima felicity felipe felix femi fergus fernanda
    fernando finn fiona fionn florian folake frances francesca francesco francis francisco francois fred
    freddie freya gabriel gabriela gail gareth gary gaurav gavin gemma geoff george georgina geraint gerald
    geraldine gerard gertrude gideon giles gillian gina giovanni giulia giuseppe glenn gloria goran gordon
    graham greg gregory greta gudrun gunnar gustavo gwen hailey halima hamid hamish hamza hana hanna hannah
    hannelore hans harold harriet harry haruki haruto hassan hattie hayley heather hector hedda heidi heike
    helen helena helga henri henrik henry hilary hilda hiro hiroshi holly horace hugh hugo hussein ian
    ibrahim idris ifeoma ignacio igor ikram ilse imani imogen imran ines ingrid ioana irene irina isaac
    isabel isabella isabelle ishaan isla ismail ivan ivo jacinta jack jackie jacob jacqueline jake jakob
    jakub jamal james jamie jane janek janet janice jared jarek jason jasper javier jean jeff jeffrey jelena
    jenna jennifer jenny jens jeremy jerome jesse jessica jill jim joan joanie joanna joanne joao joaquin
    joe joel johan johann johanna john johnny jon jonas jonathan jorge jose josef joseph josh joshua josie
    joyce juan jude judith judy julia julian julie julien juliet jurgen justin kamal kamala kara karen karim
    karin karina karl karthik kasia katarina katarzyna kate katherine kathleen kathryn katie katrin katya
    kavita kayla keira keisha keith kelly ken kendra kenji kenneth kerry kevin khadija khalid kieran kim
    kiran kirsty klaus kofi kristen kristin krzysztof kurt kwabena kwame kyle lachlan lakshmi lara larry
    lars latoya laura lauren layla lea leah leanne leigh leila lena lennart leo leon leonardo leonie leopold
    lerato lesley liam liesel lila lillian lily lina linda lindsay lionel lisa liz lois lorcan lorenzo lorna
    lorraine lotte louis louise luca lucas lucia lucian lucy ludmila luis luisa lukas luke lydia lynn mabel
    maddie madeline maeve magda magdalena maggie magnus mahmoud maisie malcolm malik mandy manish manuel
    marc marcel marcia marco marcos marcus marek margaret margit margot maria mariam marian mariana marie
    marina mario marion marisa marisol mark marlene marnie marta martha martin martina mary maryam mateo
    mathilde matilda matt matteo matthew matthias maureen maxine maya meera megan mehmet mei melanie melissa
    meredith mia michael michelle miguel mika mike mikhail mila milo milos min minh mira miranda miriam
    mohamed mohammad mohammed moira molly monica monika morag muhammad mustafa nadia nadine nancy naomi
    nasir nasreen nasser natalia natalie natasha nathalie nathan neha neil nell ngozi niall niamh nicholas
    nick nico nicola nicolas nicole nigel nikhil nikita nikolai nils nina nisha nkechi nnamdi noah noel
    noemi noor nora norbert nuala nuria obinna odile oisin oksana olaf oleg olga oliver olivia ollie olu
    olumide omar orla oscar oskar osvaldo owen pablo padraig paige pamela paola paolo parveen patrice
    patricia patrick paul paula pauline pawel pedro penelope percival peter petra petros phil philip
    philippe phoebe phyllis pierre pilar piotr polly pooja pradeep prakash preeti priya priyanka quentin
    rachel radek rafael rahim rahul raj rajesh rajiv ralph ramesh ramon ramona randall rania raquel rashid
    ravi raymond rebecca reece reginald renata renee reza rhian rhiannon rhys ricardo richard ricky riley
    rita rob robert roberto rodrigo roger rohan rohit roisin roland rolf ronald ronan rory rosa rosalind
    rosie ross rowan roxanne roy rufus rupert ruth ryan sabine sabrina sadia saeed sakura sally salma sam
    samantha samir samira samuel sandeep sandra sanjay saoirse sara sarah sasha saul scott seamus sean
    sebastian selena selin selma sergei sergio seth shane shannon sharon shaun shauna sheila shirley shona
    shreya sian sigrid silvia simon simone simran sinead siobhan sipho sneha sofia sofie solveig sonia sonja
    sophia sophie soren stacey stefan stella stellan stephanie stephen steve steven stuart sunil sunita
    suresh susan susanne suzanne sven svetlana sylvia tadeusz takeshi tamara tamsin tanya tara tariq tatiana
    tatum temitope teresa terry tess tessa thabo thandi thandiwe thea theo theresa thiago thomas tiago
    tiffany tim timothy tina tobias toby todd tom tomas tomasz tommy tony torsten tracy travis trevor
    tristan tunde tyler tyrone ulrike ursula usha usman valentina valerie vanessa vera veronica vicky victor
    vijay vikram viktor vincent vivek vivian vladimir walter wanda wanjiru wei wendell wendy wesley wilfred
    william wojciech wolfgang xavier ximena yara yasmin yasmine yolanda yosef yuki yuri yusuf yvonne zach
    zachary zahra zainab zanele zara zbigniew zeke zeynep zoe zofia zoltan
"""
