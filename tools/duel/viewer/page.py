"""The skill page's routes."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from ....content.boss.skills import Skill
from ....content.core.document import Document, parse_document
from ....content.core.findings import ContentError
from ....content.core.loader import BUNDLED, read_content, version_of
from ....fsm.core.game import Game
from ....store.store import Store
from ...web.page import Page
from ...web.viewer.queries import Nothing
from ..chart.gantt import require_skills
from .skills import skill_view


class SkillQuery(Struct):
    """Which skill or sequence to chart, and from which content."""

    run: str = ""
    name: str = ""
    hit: bool = False
    file: str = ""
    """The name of a file that was dropped on the page, and that comes as the body."""


def skill_pages(game: Game, store: Store, content: Path | None) -> list[Page]:
    """Return the skill page, or no page if the game has no skills."""
    if content:
        require_skills(game)
    elif game.catalog.schemas.get(Skill.section) is not Skill:
        return []

    def content_version(query: Nothing) -> Any:
        return {
            "file": content and str(content.absolute()),
            "version": content and version_of(content),
        }

    def skills(query: SkillQuery, body: bytes = b"") -> Any:
        if query.file:
            try:
                documents, unread = [parse_document(body, query.file)], []
            except ContentError as error:
                documents, unread = [], list(error.findings)
        elif query.run and not content:
            documents, unread = [Document(store.run(query.run).setup.content)], []
        else:
            documents, unread = read_content(content or BUNDLED, game.catalog.schemas)
        return skill_view(game, documents, unread, query.name, query.hit)

    return [Page("skills", "Skills", Path(__file__).parent / "static", [content_version, skills])]
