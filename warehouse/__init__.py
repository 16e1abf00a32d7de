"""Settings, sources, quality checks, the store and publishing."""

import os

os.environ["GX_ANALYTICS_ENABLED"] = "false"
