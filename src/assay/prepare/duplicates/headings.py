"""Roles, and the words of a column's heading that suggest them."""

import unicodedata
from enum import StrEnum

from assay.data.names import words_of


class Role(StrEnum):
    """The part that a column plays in telling one entity from another."""

    NAME = "name"
    GIVEN = "given name"
    SURNAME = "surname"
    BIRTH = "birth date"
    CODE = "official number"
    ID = "id"
    EMAIL = "email"
    PHONE = "phone"
    ADDRESS = "address"
    REGION = "region"
    AGE = "age"
    TRAIT = "trait"
    PRICE = "price"
    LABEL = "second name"
    DATE = "date"
    OTHER = "other"


NAMES = (Role.NAME, Role.GIVEN, Role.SURNAME)
KEYS = (Role.CODE, Role.ID, Role.EMAIL)
NUMBERING = {"id", "no", "nr", "num", "number", "ref"}
# The first entry with a word of the column's name decides.
HEADINGS = {
    Role.EMAIL: "email mail",
    Role.PHONE: "phone telephone tel mobile cell fax telefon telefono telefone telefoon telefonnummer "
    "handy mobil movil celular portable",
    Role.BIRTH: "birth dob born birthday birthdate dateofbirth geburtsdatum geburtstag geboren naissance "
    "nacimiento nascita nascimento geboortedatum urodzenia",
    Role.CODE: "ssn soc social passport nhs nino vat ein tin duns isbn doi ean upc gtin barcode vin iban "
    "steuernummer siret dni nif cpf cnpj pesel",
    Role.REGION: "city town suburb state county province region country zip zipcode postcode postal "
    "district plz postleitzahl ort wohnort stadt bundesland ville pays ciudad provincia pais citta "
    "cidade cep plaats woonplaats miasto",
    Role.ADDRESS: "address addr street adresse anschrift strasse hausnummer rue direccion domicilio calle "
    "indirizzo endereco rua adres straat ulica",
    Role.GIVEN: "firstname givenname forename fname vorname prenom voornaam imie",
    Role.SURNAME: "surname lastname lname nachname familienname apellido apellidos cognome sobrenome "
    "achternaam nazwisko",
    Role.AGE: "age edad idade leeftijd",
    Role.TRAIT: "sex gender size colour color suffix geschlecht grosse farbe sexe taille couleur sexo talla",
    Role.PRICE: "price cost preis prix precio prezzo preco prijs cena",
}
# Headings of names, the likeliest first.
NAMING = (
    "name fullname nom nombre nome naam",
    "company organisation organization business firm firma vendor supplier customer client person "
    "contact patient employee member restaurant product unternehmen kunde lieferant produkt entreprise "
    "societe produit empresa cliente producto",
    "title item titel titre titulo artikel",
    "description bezeichnung",
)
PROSE = "comment comments note notes remarks review text message reason feedback bemerkung kommentar"


def heading_words(heading: str) -> set[str]:
    """The words of a heading, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", heading.replace("ß", "ss"))
    return set(words_of("".join(letter for letter in letters if not unicodedata.combining(letter))))
