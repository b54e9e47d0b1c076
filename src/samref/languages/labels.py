"""Words that precede a colon at the start of a line, in all three languages."""

from samref.languages.language import parse_word_set

#: Credits in captions: "Foto: NTB".
CREDIT_LABELS = parse_word_set(
    """arkivfoto bild bilde faksimile foto grafik grafikk illustrasjon illustrasjonsfoto
    illustration kilde kilder kjelde kjelder källa källor pressefoto tekst text video"""
)
#: Credits, and the fields of headers and forms.
NON_SPEAKER_LABELS = CREDIT_LABELS | parse_word_set(
    """adress adresse advarsel alder analys analyse anmeldelse bakgrund bakgrunn bcc bedömning cc
    date dato datum debatt definisjon definition deltagare deltakarar deltakere diagnos diagnose
    döme e-post eksempel emne epost exempel fakta fordel fordeler formål forslag fotnot fotnote fra
    from frå från fw fwd fördel fördelar förslag ingredienser innhold innehåll kapitel kapittel
    kategori kommentar konklusjon kontakt kopi kopia kronikk mail manus merk merknad metod metode
    minus mobil mål nackdel nackdelar namn navn nb note notat obs oppdatering oppdatert oppgave plan
    plats plus pluss pris problem problemet ps publicerad publisert punkt re referat referent regi
    resultat resultatet sak sammanfattning sammendrag sendt sent sjanger skickat slutsats stad
    status sted steg subject sv syfte telefon tema tid til till tiltak tips titel tittel tlf to
    trinn tråd ulempe ulemper uppdatering vedlegg vedtak viktig viktigt vurdering vs ämne ärende
    åtgärd p.s p.s. uansett altså alltså dessuten forresten förresten beslut bilaga"""
)
#: Roles that occur only in transcripts.
SPEAKER_ROLES = parse_word_set(
    """informant intervjuar intervjuare intervjuaren intervjuer intervjueren moderator programledare
    programleder programleiar reporter respondent speaker talar talare taler"""
)
#: The lower-case words that a name can contain.
NAME_PARTICLES = parse_word_set("af al bin da de der di el la van von")
