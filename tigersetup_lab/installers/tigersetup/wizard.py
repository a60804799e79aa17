"""The controls and the words of TigerSetup's wizard."""

from ..wording import Wording

NEXT, ME_ONLY, ALL_USERS, ACCEPT, FINISHED, LAUNCH = "#101", "#111", "#112", "#122", "#170", "#171"
QUESTION_CLASS = "TigerSetupQuestion"

WORDS = {
    "en-US": Wording(
        "^{name} Setup",
        "^{name} Uninstall",
        ("Next", "Install", "Finish", "Yes", "OK"),
        accept="^I accept",
        launch="^Launch",
        all_users="^Install for all users",
        path="^Add .* to PATH",
    ),
    "pl-PL": Wording(
        "^Instalator — {name}",
        "^Dezinstalator — {name}",
        ("Dalej", "Zainstaluj", "Zakończ", "Tak", "OK"),
        accept="^Akceptuję",
        launch="^Uruchom",
        all_users="^Instaluj dla wszystkich",
        path="^Dodaj .* do zmiennej PATH",
    ),
}
