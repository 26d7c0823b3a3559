"""The logger to which hitstop reports what it cannot raise."""

import logging

logger = logging.getLogger("hitstop")
