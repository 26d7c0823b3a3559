from unittest.mock import patch

from hitstop import standard_game
from hitstop.content.core.loader import inspect_content
from hitstop.schemas import Skill
from hitstop.tools.duel.chart.gantt import chart
from tests.support import pack, skill

GAME = standard_game()


def test_a_chart_loads_no_skill_but_its_own():
    content = pack(skills={f"s{number}": skill() for number in range(50)})
    inspection = inspect_content(content.data(), GAME.catalog)
    with patch.object(Skill, "model_validate", wraps=Skill.model_validate) as validate:
        assert chart(GAME, inspection, "s7").duration == 1.5
    assert validate.call_count == 1
