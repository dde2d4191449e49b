"""The words of Moodle's quiz reports, by language. A new language is one entry in LANGUAGES.

`|` separates the spellings of different Moodle versions and regional language packs.
"""

from dataclasses import dataclass
from functools import cached_property

from gapdb.sources.tables import normalize_header


@dataclass(frozen=True)
class Language:
    name: str
    headers: dict[str, str]
    """By role."""
    grade: str
    """The word before `/10.00`."""
    question: str
    response: str
    right_answer: str
    months: str

    @cached_property
    def role_by_key(self) -> dict[str, str]:
        return {key: role for role, spellings in self.headers.items() for key in list_header_keys(spellings)}


def list_header_keys(spellings: str) -> list[str]:
    """Return the normalised `spellings`, also without their non-ASCII letters, as the JSON download has them."""
    keys = [normalize_header(spelling) for spelling in spellings.split("|")]
    return list(dict.fromkeys([*keys, *(key.encode("ascii", "ignore").decode() for key in keys)]))


ENGLISH = Language(
    "English",
    {
        "last_name": "Last name|Surname",
        "first_name": "First name",
        "username": "Username",
        "student": "ID number",
        "email": "Email address",
        "status": "Status|State",
        "started": "Started|Started on",
        "time": "Completed",
        "duration": "Duration|Time taken",
    },
    grade="Grade|Mark",
    question="Question",
    response="Response",
    right_answer="Right answer",
    months="January February March April May June July August September October November December",
)
LANGUAGES = (
    ENGLISH,
    Language(
        "German",
        {
            "last_name": "Nachname",
            "first_name": "Vorname",
            "username": "Anmeldename",
            "student": "ID-Nummer|Matrikelnummer",
            "email": "E-Mail-Adresse",
            "status": "Status",
            "started": "Begonnen|Begonnen am",
            "time": "Beendet|Beendet am|Abgeschlossen",
            "duration": "Dauer|Verbrauchte Zeit",
        },
        grade="Bewertung",
        question="Frage",
        response="Antwort",
        right_answer="Richtige Antwort",
        months="Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    ),
    Language(
        "French",
        {
            "last_name": "Nom|Nom de famille",
            "first_name": "Prénom",
            "username": "Nom d’utilisateur",
            "student": "Numéro d’identification",
            "email": "Adresse de courriel",
            "status": "État|Statut",
            "started": "Commencé|Commencé le",
            "time": "Terminé|Terminé le",
            "duration": "Durée|Temps utilisé",
        },
        grade="Note",
        question="Question",
        response="Réponse",
        right_answer="Réponse correcte|Bonne réponse",
        months="janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    ),
    Language(
        "Spanish",
        {
            "last_name": "Apellido(s)|Apellido",
            "first_name": "Nombre",
            "username": "Nombre de usuario",
            "student": "Número de ID|Número ID",
            "email": "Dirección de correo|Dirección Email|Correo electrónico",
            "status": "Estado",
            "started": "Comenzado|Comenzado el|Comenzado en|Iniciado",
            "time": "Finalizado|Finalizado en|Completado",
            "duration": "Duración|Tiempo empleado|Tiempo requerido",
        },
        grade="Calificación",
        question="Pregunta",
        response="Respuesta",
        right_answer="Respuesta correcta",
        months="enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    ),
    Language(
        "Portuguese",
        {
            "last_name": "Sobrenome|Apelido",
            "first_name": "Nome|Nome próprio",
            "username": "Identificação de usuário|Nome de utilizador|Nome de usuário",
            "student": "Número de identificação|Número de identificação (ID)",
            "email": "Endereço de email",
            "status": "Estado|Situação",
            "started": "Iniciado|Iniciado em|Iniciada",
            "time": "Completo|Concluído|Concluída em|Terminada",
            "duration": "Duração|Tempo utilizado|Tempo empregado|Tempo gasto",
        },
        grade="Avaliar|Nota|Avaliação",
        question="Questão|Pergunta",
        response="Resposta",
        right_answer="Resposta correta|Resposta certa",
        months="janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    ),
)
