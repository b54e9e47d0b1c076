"""Norwegian Nynorsk."""

from samref.languages.inflection import Inflection, parse_suffix_rules
from samref.languages.language import AnimacyPatterns, Language, parse_word_set
from samref.languages.nb import BOKMAL
from samref.languages.pronouns import parse_pronoun_table

NYNORSK = Language(
    code="nn",
    name="Nynorsk",
    nonfinal_abbreviations=BOKMAL.nonfinal_abbreviations | parse_word_set("d.e m.a t.d"),
    final_abbreviations=BOKMAL.final_abbreviations | parse_word_set("o.a.m o.fl osb"),
    pronouns=parse_pronoun_table("""
        deictic Sing -: eg | meg | min mitt mine mi
        deictic Sing -: du | deg | din ditt dine di
        deictic Plur -: vi me | oss | vår vårt våre
        deictic Plur -: de dokker | dykk | dykkar
        animate Sing Masc: han | honom | hans
        animate Sing Fem: ho | henne | hennar hennes
        inanimate Sing Com: den
        inanimate Sing Neut: det | | dess
        mixed Plur -: dei | | deira
        bound - -: | seg | sin sitt sine si
        bound Plur -: | kvarandre
        demonstrative Sing Com: denne
        demonstrative Sing Neut: dette
        demonstrative Plur -: desse
    """),
    speech_verbs=parse_word_set(
        """seier sa fortel fortalde meiner meinte spør spurde svarar svarer svara skriv skreiv
        forklarar forklarer legg held understrekar påpeikar hevdar ropar ropa kviskrar ler smiler
        opplyser vedgår utdjupar avsluttar konstaterer presiserer stadfestar forsikrar åtvarar
        konkluderer oppsummerer kommenterer sukkar humrar spøkjer undrast mumla kviskra skrik hevda
        påpeika understreka opplyste spurte forklara sagde"""
    ),
    months=BOKMAL.months,
    weekdays=BOKMAL.weekdays | parse_word_set("måndag tysdag laurdag sundag"),
    time_nouns=BOKMAL.time_nouns
    | parse_word_set("morgon føremiddag veke månad hundreår sumar haust"),
    compound_head_stoplist=BOKMAL.compound_head_stoplist | parse_word_set("ande heit leik nad"),
    animate_seed_nouns=parse_word_set(
        """menneske person barn folk mann kvinne jente gut ungdom forelder lærar elev student
        lege pasient kunde arbeidar borgar tyskar dyr fugl hund katt hest"""
    ),
    animacy_patterns=AnimacyPatterns(
        templates="""PRES, PAST, har/hev PERF, hadde PERF, vil INF, skal INF, kan INF, vil ha PERF,
        skal ha PERF, kan ha PERF, ville ha PERF, skulle ha PERF, kunne ha
        PERF, har/hev vilja INF, har/hev skulla INF, har/hev kunna INF, hadde
        vilja INF, hadde skulla INF, hadde kunna INF, skal ha vilja INF, skal
        ha kunna INF, skulle ha vilja INF, skulle ha kunna INF, kan ha vilja
        INF, kunne ha vilja INF""",
        verbs="""vere/vera er var vore, bli/verte/verta blir/vert blei/vart blitt/vorte,
        jobbe/jobba jobbar jobba jobba, arbeide/arbeida arbeider arbeidde
        arbeidd/arbeidt, ha har hadde hatt, fungere/fungera fungerer fungerte
        fungert, opptre opptrer opptredde opptredd""",
        high_risk="vere, vere ein/ei, vere eit, bli, bli ein/ei, bli eit",
        low_risk="""jobbe som, arbeide som, vere tilsett som, vere tilsett i stillinga som, vere
        vald/valt som, vere vald/valt til, ha stillinga som, ha rolla som,
        fungere som, opptre som, vere fungerande, bli fungerande""",
        animate_subjects="eg, du",
        inanimate_subjects="den",
        ambiguous_subjects="han, ho",
    ),
    inflection=Inflection(
        genitive=BOKMAL.inflection.genitive,
        singular=BOKMAL.inflection.singular | {"Fem": parse_suffix_rules("[ea]>a >a")},
        plural={
            "Com": parse_suffix_rules(
                "foreldre>foreldra ar>ane or>one (?<=[øæy])r>rne er|e>ene >ene"
            ),
            "Neut": parse_suffix_rules(r"[ea]>a (?<=[dkpt])e([lr])>\1a rom|gram|lam>&ma >a"),
        },
        possessive_preposition="til",
        negations=parse_word_set("ikkje aldri"),
        intensifiers=parse_word_set("sjølv sjølve"),
    ),
    has_gendered_inanimates=True,
    fallback_language="nb",
)
