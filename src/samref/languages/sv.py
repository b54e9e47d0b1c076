"""Swedish."""

from samref.languages.inflection import Inflection, parse_suffix_rules
from samref.languages.language import AnimacyPatterns, Language, parse_word_set
from samref.languages.pronouns import parse_pronoun_table

SWEDISH = Language(
    code="sv",
    name="Swedish",
    nonfinal_abbreviations=parse_word_set(
        """adv ang bitr bl.a ca civ.ing d.v.s dir doc dr dvs enl ev exkl f.d fil fr.o.m förf hr ing
        inkl jfr jur kand kap kl kongl kungl leg lic mr mrs mt nr ordf p.g.a pga prof prop resp s.k
        sekr st t.ex t.o.m tel teol tf verkst"""
    ),
    final_abbreviations=parse_word_set(
        "avd e.d e.kr etc f.kr ff jr kr m.fl m.m mdr milj mkr o.d o.dyl o.s.v osv proc uppl"
    ),
    pronouns=parse_pronoun_table("""
        deictic Sing -: jag | mig mej | min mitt mina
        deictic Sing -: du | dig dej | din ditt dina
        deictic Plur -: vi | oss | vår vårt våra
        deictic Plur -: ni | er | ert era
        animate Sing Masc: han | honom | hans
        animate Sing Fem: hon | henne | hennes
        animate Sing -: hen | | hens
        inanimate Sing Com: den | | dess
        inanimate Sing Neut: det
        mixed Plur -: de dom | dem | deras
        bound - -: | sig | sin sitt sina
        bound Plur -: | varandra
        demonstrative Sing Com: denna denne
        demonstrative Sing Neut: detta
        demonstrative Plur -: dessa
    """),
    speech_verbs=parse_word_set(
        """säger sa sade berättar berättade menar menade frågar frågade svarar svarade skriver skrev
        förklarar förklarade fortsätter fortsatte tillägger konstaterar påpekar hävdar ropar ropade
        viskar viskade skrattar uppger utbrast tillade fortfor yttrade anmärkte inföll invände
        avbröt upprepade mumlade skrek skriker suckar suckade undrar undrade minns betonar betonade
        understryker framhåller konstaterade påpekade hävdade uppgav medger medgav kommenterar
        kommenterade avslutar avslutade twittrade utropade skrattade"""
    ),
    months=parse_word_set(
        "januari februari mars april maj juni juli augusti september oktober november december"
    ),
    weekdays=parse_word_set("måndag tisdag onsdag torsdag fredag lördag söndag"),
    time_nouns=parse_word_set(
        """timme dag dygn morgon förmiddag eftermiddag kväll natt vecka helg månad kvartal halvår år
        fjol decennium sekel vår sommar höst vinter säsong period tid"""
    ),
    compound_head_stoplist=parse_word_set(
        """ing ning ling het else tion skap dom ist ism itet ande ende are inna ent ant ator tor ter
        ner ger ler ser ett ell eri sel nad ment era"""
    ),
    animate_seed_nouns=parse_word_set(
        """människa person barn folk man kvinna flicka pojke ungdom förälder lärare elev student
        läkare patient kund arbetare medborgare tysk djur fågel hund katt häst"""
    ),
    animacy_patterns=AnimacyPatterns(
        templates="""PRES, PAST, har PERF, hade PERF, vill INF, ska/skall INF, kan INF, vill ha
        PERF, ska/skall ha PERF, kan ha PERF, ville ha PERF, skulle ha PERF,
        kunde ha PERF, har velat INF, har skolat INF, har kunnat INF, hade
        velat INF, hade skolat INF, hade kunnat INF, ska/skall ha velat INF,
        ska/skall ha kunnat INF, skulle ha velat INF, skulle ha kunnat INF,
        kan ha velat INF, kunde ha velat INF""",
        verbs="""vara är var varit, bli blir blev blivit, jobba jobbar jobbade jobbat, arbeta
        arbetar arbetade arbetat, inneha innehar innehade innehaft, ha har
        hade haft, fungera fungerar fungerade fungerat, uppträda uppträder
        uppträdde uppträtt, tjänstgöra tjänstgör tjänstgjorde tjänstgjort""",
        high_risk="vara, vara en, vara ett, bli, bli en, bli ett",
        low_risk="""jobba som, arbeta som, vara anställd som, tjänstgöra som, vara vald till, vara
        utsedd till, vara utnämnd till, inneha tjänsten som, ha tjänsten som,
        ha rollen som, fungera som, uppträda som, vara tillförordnad, bli
        tillförordnad""",
        animate_subjects="han, hon",
        inanimate_subjects="den",
    ),
    inflection=Inflection(
        genitive=parse_suffix_rules(r"[sxzSXZ]>& [A-ZÅÄÖ\d]>&:s >s"),
        singular={
            "Com": parse_suffix_rules(
                """(?<!ro)man|vän|mun>&nen dröm|ström|lem|dam(?<!\\bdam)>&men
                (?<=[sk])an|början|fröken|anmälan>& \\b.?.?(?:el|er|or)|(?<!han|man)del>&en
                [aeiouyåäöé]|el|er|or>&n >en"""
            ),
            "Neut": parse_suffix_rules(
                """(?<=[ei])um>et (?<!fo|nt)rum|hem|gram|lam>&met spel|kvarter>&et
                (?<=[^aeiouyåäö])e([lrn])>\\1et [aeo]>&t >et"""
            ),
        },
        plural={
            "Com": parse_suffix_rules("are>arna män>&nen r>&na e>&na >en"),
            "Neut": parse_suffix_rules(
                """(teck|vap)en>\\1nen (?<=[^aeiouyåäö])en|ögon|öron>&a (?<=[ei])er|änder>&na
                (?<!fo|nt)rum|hem|gram>&men
                spel>&en (?<=[^aeiouyåäö])e([lr])>\\1en >en"""
            ),
        },
        abbreviation_endings=(":n", ":t"),
        possessive_preposition="till",
        negations=parse_word_set("inte icke ej aldrig"),
        intensifiers=parse_word_set("själv självt själva"),
    ),
)
