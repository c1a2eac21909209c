"""Views of a coreference study."""

from linmap_core.ui.page import Page

PAGES = (
    Page(
        "Reader",
        "reader",
        "menu_book",
        "Read a document with its mentions coloured by cluster.",
        shows_item=True,
    ),
)
