"""Forum threads: title, date and reply count, and never an author."""

from typing import Annotated

from pydantic import Field

from warehouse.forums.discourse import DiscourseForum
from warehouse.forums.export import ForumFile
from warehouse.forums.html import HtmlForum, TripAdvisorForum
from warehouse.forums.stackexchange import StackExchangeForum

Forum = Annotated[
    HtmlForum | TripAdvisorForum | DiscourseForum | StackExchangeForum | ForumFile,
    Field(discriminator="engine"),
]
