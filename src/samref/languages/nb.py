"""Norwegian Bokmål."""

from samref.languages.inflection import Inflection, parse_suffix_rules
from samref.languages.language import AnimacyPatterns, Language, parse_word_set
from samref.languages.pronouns import parse_pronoun_table

BOKMAL = Language(
    code="nb",
    name="Bokmål",
    nonfinal_abbreviations=parse_word_set(
        """adm adm.dir adv ang bl.a ca cand d.v.s dir dr dr.med dr.philos dvs ekskl evt f.eks fhv fr
        frk fung fv gen.sekr gl h.r.adv hhv hr iflg ifm iht inkl jf jfr kap kapt kfr kgl kl konst
        kst lt mag.art mht mr mrs nr o.a oblt ordf overl p.g.a pga pkt pr prof ref resp sekr siv.ing
        siv.øk sml st st.meld st.prp stip stk stud tlf vedr vit.ass vs"""
    ),
    final_abbreviations=parse_word_set(
        """a.s anm ap avd co e.kr e.l etc f.kr ff fr.p frp inc jr kr kr.f krf ltd m.fl m.m m.v mfl
        mill mrd mv o.l osv pst red.anm sp sr t.h t.v utg"""
    ),
    pronouns=parse_pronoun_table("""
        deictic Sing -: jeg | meg mig | min mitt mine mi
        deictic Sing -: du | deg dig | din ditt dine di
        deictic Plur -: vi | oss | vår vårt våre vor vort vore
        deictic Plur -: dere
        animate Sing Masc: han | ham | hans
        animate Sing Fem: hun | henne hende | hennes hendes
        inanimate Sing Com: den | | dens
        inanimate Sing Neut: det | | dets
        mixed Plur -: de | dem | deres
        bound - -: | seg sig | sin sitt sine si
        bound Plur -: | hverandre
        demonstrative Sing Com: denne
        demonstrative Sing Neut: dette
        demonstrative Plur -: disse
    """),
    speech_verbs=parse_word_set(
        """sier sa forteller fortalte mener mente spør spurte svarer svarte skriver skrev uttaler
        uttalte forklarer forklarte legger fortsetter fortsatte understreker påpeker hevder fastslår
        roper ropte hvisker hvisket ler smiler opplyser innrømmer sagde utdyper avslutter
        konstaterer presiserer poengterer bekrefter erkjenner medgir forsikrer advarer konkluderer
        oppsummerer kommenterer tilføyer tilføyde gjentar gjentok sukker sukket gliser flirer humrer
        spøker fleiper tordner raser undrer mumler mumlet skriker skrek utbryter utbrøt hevdet
        påpekte understreket opplyste innrømmet fastslo konstaterte avsluttet avbrøt lo smilte
        raabte spurgte svarede hviskede udbrød"""
    ),
    months=parse_word_set(
        "januar februar mars april mai juni juli august september oktober november desember"
    ),
    weekdays=parse_word_set("mandag tirsdag onsdag torsdag fredag lørdag søndag"),
    time_nouns=parse_word_set(
        """time dag døgn morgen formiddag ettermiddag kveld natt uke helg måned kvartal halvår år
        fjor tiår århundre vår sommer høst vinter sesong periode tid"""
    ),
    compound_head_stoplist=parse_word_set(
        """ing ning ling het else sjon skap dom ist isme itet ert ende inne ent ant ator tor ter ner
        ger ler ser ker ett ell ikk eri sel ment"""
    ),
    animate_seed_nouns=parse_word_set(
        """menneske person barn folk mann kvinne jente gutt ungdom forelder lærer elev student
        lege pasient kunde arbeider borger tysker dyr fugl hund katt hest"""
    ),
    animacy_patterns=AnimacyPatterns(
        templates="""PRES, PAST, har PERF, hadde PERF, vil INF, skal INF, kan INF, vil ha PERF,
        skal ha PERF, kan ha PERF, ville ha PERF, skulle ha PERF, kunne ha
        PERF, har villet INF, har skullet INF, har kunnet INF, hadde villet
        INF, hadde skullet INF, hadde kunnet INF, skal ha villet INF, skal ha
        kunnet INF, skulle ha villet INF, skulle ha kunnet INF, kan ha villet
        INF, kunne ha villet INF""",
        verbs="""være er var vært, bli blir ble/blev blitt, jobbe jobber jobbet/jobba
        jobbet/jobba, arbeide arbeider arbeidet arbeidet, inneha innehar
        innehadde innehatt, ha har hadde hatt, fungere fungerer fungerte
        fungert, opptre opptrer opptrådte opptrådt""",
        high_risk="være, være en/ei, være et, bli, bli en/ei, bli et",
        low_risk="""jobbe som, arbeide som, være ansatt som, være tilsatt som, være ansatt i
        stillingen som, være tilsatt i stillingen som, være valgt som, være
        valgt til, inneha stillingen som, ha stillingen som, ha rollen som,
        fungere som, opptre som, være fungerende, bli fungerende""",
        animate_subjects="han, hun",
        inanimate_subjects="den",
    ),
    inflection=Inflection(
        genitive=parse_suffix_rules("[sxzSXZ]>&' >s"),
        singular={
            "Com": parse_suffix_rules("ee>&n e>&n é>een dom|dam|kam|strøm|drøm|sum>&men >en"),
            "Neut": parse_suffix_rules(
                """(?<=tr|kn)e>eet e>et (?<=[ei])um|(?<=sentr)um>et
                rom|gram|lem(?<!problem)|hjem|lam(?<!islam)>&met >et"""
            ),
        },
        plural={
            "Com": parse_suffix_rules("barn>&a trær|klær|knær|tær>&ne ere>erne er|e>ene >ene"),
            "Neut": parse_suffix_rules(
                "barn|bein>&a trær|klær|knær|tær>&ne er|e>ene rom|gram|hjem|lam>&mene >ene"
            ),
        },
        possessive_preposition="til",
        negations=parse_word_set("ikke aldri aldrig"),
        intensifiers=parse_word_set("selv sjøl"),
    ),
)
