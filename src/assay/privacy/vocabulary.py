"""Common names of people, beyond those that text and duplicates know. Most plain words are left out."""

from assay.data import lexicon
from assay.prepare.duplicates.vocabulary import FAMILY_OF

_GIVEN = """
aarav abdullah abhishek abigail aditya agnes agnieszka akash akira alba alberto alejandro aleksandra
alessandra alessandro alessia alfonso alfred alison allison alvaro alyssa amber amina amit amparo ananya
anders andre andreas andreia andres andrzej angelo anil anja anjali ankit annie annika antoine anton arnav
ashok astrid ava ayesha ayse bartosz beata beatrice beatriz bernard bernd beverly bianca birgit bogdan bradley
brett brigitte brittany bruno bryan caitlin caleb camila camilla camille carlo carolyn cassandra chad chantal
cheryl chiara christoph cindy claudia claudio cody colin connor corey cornelia courtney craig cristina curtis
dariusz darren davide deepak deepika derek dieter dirk divya dolores dominic doris dorota dustin edith eduard
eduardo edwin eleanor elijah elisa elisabeth elke emeka emilio enrico enrique erik ernest esteban esther evan
ewa fabio federica federico felipe filippo florian francesco francisco franco francois frank franz friedrich
gabriele ganesh gaurav gerard gerhard gianni giorgio gisela giuseppe gordon grace graham grzegorz guillaume
guillermo gunter gustavo hana heidi heike heinz helena helga helmut henk henri holger holly howard hussein
ignacio igor imran ines irina isaac isabelle isha isla jacek jacques jake jakub jared jasmine jens jill
joachim joanna joanne joao joaquin joel johan johann johanna johannes jonas josef jozef julien jurgen kamil
karin katarzyna katrin kavita kayla kelsey kenji kiran klaus krishna kristen kristin krzysztof kwame lachlan
lakshmi layla leah lena leonard leslie lily lindsay lindsey lorenzo lori luca lucia lucie ludwig luigi luisa
lukas lukasz lynn maciej magdalena malgorzata manfred manish manoj manuel marc marcel marcin marcos marcus
marek mariana marina mariusz markus marta massimo mateusz mathieu matteo matthias maurizio maya meera melanie
michal michel michele mitchell mohammad mohan monika mustafa naomi natalia natasha nathalie nathaniel neha
neil nicolas nikhil nikolai nisha nora norman owen paola paolo pawel petra philippe phillip pietro pilar piotr
pooja pradeep prakash radha rafael rainer rajesh rakesh ramesh ramon randy raquel raul renata renate renee
ricardo riccardo roberto rocio rodney rohan rohit rolf ruben sabine sabrina sally salvatore sanjay sanne
santiago sebastian sergei sergio seth shane shannon shawn sheila shreya silke silvia sneha sonia stacy stanley
stefania stefano sunil sunita suresh susanne sven svetlana sylvia sylvie takashi tamara tammy tanvi tanya tara
tariq tatiana thierry tiffany tobias todd tomasz tracy travis trevor troy ulrich ulrike ursula uwe valentina
valerie vanessa veronica vijay vikram vincenzo vishal vivek vladimir werner willem wojciech wolfgang xavier
yvonne zainab zara zbigniew zofia
"""
_SURNAMES = """
adams agarwal aguilar ahmed ali allen almeida alonso alvarez alves anderson andersson armstrong arnold bailey
baker bakker banerjee barbosa barnes bauer becker bennett bernard bhat bianchi bianco blanco bose boyd bradley
braun brooks bruno bryant burke burns butler campbell carlson carpenter carroll carter carvalho castillo
castro chan chang chapman chatterjee chavez chen choi chopra clark clarke cohen cole coleman collins colombo
conti cooper costa cox crawford cruz cunningham daniels das davies davis delgado desai diaz dixon dubois
duncan dunn dupont durand edwards elliott ellis esposito evans ferguson fernandez ferrari ferreira fischer
fisher flores fontaine foster fournier freeman gallo garcia gardner garnier garza gibson gil girard gomez
gonzales gonzalez gordon graham greco greene griffin gupta gutierrez guzman haddad hansen harper harris
harrison hart hartmann hassan hawkins hayes henderson hernandez herrera hicks hoffman hoffmann holmes howard
huang hughes hussain ito ivanov ivanova iyer jackson jacobs jain jansen janssen jenkins jensen jimenez
johansson johnson johnston jones joshi kaminski kapoor kaur kaya kelley kelly kennedy khan kim klein kobayashi
koch kowalczyk kowalska kowalski kruger kumar lambert lange larsen larson laurent lawson lee lefebvre leroy
lewandowski lewis li lima lin liu lopez malhotra mancini marino marshall martinez martins matthews mcdonald
medina mehta meier mendez mendoza mercier meyer miller mills mishra mitchell molina moore morales moreau
moreno morgan morris morrison mueller muller munoz murphy murray myers nair nakamura navarro nelson neumann
nguyen nichols nielsen novak nowak obrien okafor oliveira olson ortega ortiz owens palmer pandey parker patel
patterson payne pena pereira perez perkins perry peters peterson petrov pham phillips pierce pillai porter
powell ramirez ramos rao reddy reed reid reyes reynolds ribeiro ricci richards richardson richter riley rios
rivera roberts robertson robinson rocha rodrigues rodriguez rogers romano romero ross rossi rousseau roux
rubio ruiz russo salazar sanchez sanders sandoval santos sanz sato schafer schmid schmidt schmitt schmitz
schneider schroder schultz schulz schwarz sen serrano shah sharma shaw silva simmons simpson singh sinha smit
smith snyder soto sousa souza spencer stephens stevens stewart suarez sullivan suzuki takahashi tanaka taylor
thompson torres tran tucker turner vargas vasquez verma visser wagner walker wallace walsh wang ward warren
watanabe watkins watson weaver webb weber wheeler williams williamson willis wilson wisniewski wojcik wong
wright wu yadav yamamoto yang yilmaz zhang zhao zhou zielinski zimmermann
"""
_PLAIN_WORDS = "will mark bill sue rich rob dot sandy june angel mason georgia victoria virginia madison jan"

GIVEN_NAMES = frozenset({*lexicon.GIVEN_NAMES, *FAMILY_OF, *_GIVEN.split()})
SURE_GIVEN_NAMES = GIVEN_NAMES - set(_PLAIN_WORDS.split())
SURNAMES = frozenset(_SURNAMES.split())
# These are surnames only after a given name.
WORDY_SURNAMES = frozenset(
    [
        "brown",
        "white",
        "green",
        "black",
        "gray",
        "king",
        "hall",
        "hill",
        "young",
        "wood",
        "bell",
        "cook",
        "price",
        "doe",
    ]
)
HONORIFICS = frozenset(["mr", "mrs", "ms", "miss", "mx", "dr", "prof", "herr", "frau", "mme", "mlle", "sra"])
