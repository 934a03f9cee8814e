"""Common names of people. Those that are as often places, colours or plain words are left out."""

from assay.prepare.duplicates.vocabulary import FAMILY_OF

_GIVEN = """
aaron abdul abdullah abigail adam agnes agnieszka ahmad ahmed aisha akira alan albert alberto alejandro
alessandro alfred ali alice alicia alison allison alyssa amanda amber amelia amina amir amit amy ana anders
andre andreas andres andrzej anil anita anja ann anna anne annie antoine arjun arthur ashley astrid ava ayse
bernard beverly bianca birgit bradley brandon brenda brett brittany bruce bruno bryan caitlin caleb camila
camille carlos carmen carol caroline carolyn cassandra chad chen cheryl chiara chloe cindy claire clara
claudia cody colin connor corey courtney craig cristina curtis cynthia darren deepak derek diana diane diego
dieter dmitri dominic donna doris douglas dustin dylan edith eduardo edwin elena eleanor elijah ella ellen
emeka emma enrique erik ernest esther ethan eva evan evelyn ewa fatima felix fernando fiona francesca
francesco francisco frank gary gerald giovanni giulia giuseppe gloria gordon grace graham guillaume hana
hannah hans harold hassan heather heidi helen helga hiroshi holly howard hugo hussein ian ibrahim igor imran
ines ingrid irene irina isaac isabel isabella isabelle isla ivan jacob jacqueline jacques jake janet janice
jared jasmine javier jeff jeffrey jens jeremy jerry jesse jessica jill joanna joanne joao joel johan johann
johanna johannes jonas jonathan jorge jose joshua joyce judith judy julie julien jurgen karen karin karl
katarzyna kathleen katrin kayla keith kelly kelsey kenji kevin kimberly klaus kristen kristin krzysztof kwame
kyle lachlan lars laura lauren layla leah lena leo leonard leslie liam lily linda lindsay lindsey lisa logan
lori luca lucas lucia lucy luis lukas luke lynn manuel marc marco marcus marek marie marilyn markus marta
martha mathieu matteo matthias maya megan mehmet mei melanie melissa mia miguel mitchell mohamed mohammad
mohammed monica monika muhammad mustafa nadia nancy naomi natalia natalie natasha nathan nathaniel neha neil
nicolas nicole nikolai nina noah nora norman olga omar oscar owen pablo pamela paolo patrick pedro petra
philip philippe phillip pierre piotr pooja priya rachel rafael rahul raj rajesh ralph randy ravi raymond renee
ricardo rita roberto rodney roger rosa roy russell ruth ryan sabine sabrina sally samantha sanjay sara sarah
scott sean sebastian sergei sergio seth shane shannon sharon shawn sheila shirley silvia sofia sophia sophie
stacy stanley stefan stephanie sunil susanne sven svetlana sylvia takashi tamara tammy tanya tara tariq
tatiana teresa terry theresa tiffany tina tobias todd tomasz tracy travis trevor troy tyler ursula uwe valerie
vanessa veronica vikram vincent vladimir walter wayne wei wendy werner wolfgang xavier yuki yusuf yvonne
zachary zainab zara zoe
"""
_SURNAMES = """
adams aguilar ahmed ali allen alvarez anderson andersson armstrong arnold bailey baker barnes bauer becker
bennett bernard bianchi boyd bradley brooks bryant burke burns butler campbell carlson carpenter carroll
carter castillo castro chan chang chapman chavez chen choi clark clarke cohen cole coleman collins cooper
costa cox crawford cruz cunningham daniels das davies davis delgado diaz dixon dubois duncan dunn durand
edwards elliott ellis esposito evans ferguson fernandez ferreira fischer fisher flores foster freeman garcia
gardner garza gibson gomez gonzales gonzalez gordon graham greene griffin gupta gutierrez guzman haddad hansen
harper harris harrison hart hassan hawkins hayes henderson hernandez herrera hicks hoffman hoffmann holmes
howard huang hughes hussain ito ivanov ivanova jackson jacobs jenkins jensen jimenez johansson johnson
johnston jones kaya kelley kelly kennedy khan kim klein kobayashi koch kowalski kumar larsen larson lawson lee
lefebvre lewis li lin liu lopez marshall martinez matthews mcdonald medina mendez mendoza meyer miller mills
mitchell moore morales moreau moreno morgan morris morrison mueller muller munoz murphy murray myers nakamura
nelson nguyen nichols nielsen novak nowak obrien okafor oliveira olson ortiz owens palmer parker patel
patterson payne pena pereira perez perkins perry peters peterson petrov pham phillips pierce porter powell
ramirez ramos reed reid reyes reynolds richards richardson richter riley rios rivera roberts robertson
robinson rodriguez rogers romero ross rossi ruiz russo salazar sanchez sanders sandoval santos sato schmidt
schneider schultz schulz shah sharma shaw silva simmons simpson singh smith snyder soto spencer stephens
stevens stewart sullivan suzuki takahashi tanaka taylor thompson torres tran tucker turner vargas vasquez
wagner walker wallace walsh wang ward warren watanabe watkins watson weaver webb weber wheeler williams
williamson willis wilson wong wright wu yamamoto yang yilmaz zhang zhao zhou
"""
_PLAIN_WORDS = "will mark bill sue rich rob dot sandy june angel mason georgia victoria don drew"

GIVEN_NAMES = frozenset({*FAMILY_OF, *_GIVEN.split()})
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
