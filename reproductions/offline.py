"""Importing this leaves the process with no real key, a temporary home folder, and telemetry off.

Each program imports it first, since frameworks read the environment as they are imported.
"""

import atexit
import os
import shutil
import tempfile

_KEPT = {name: os.environ[name] for name in ("PATH", "LANG", "TMPDIR", "SYSTEMROOT") if name in os.environ}
_HOME = tempfile.mkdtemp(prefix="home-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)

os.environ.clear()
os.environ.update(
    _KEPT,
    HOME=_HOME,
    USERPROFILE=_HOME,
    NO_PROXY="127.0.0.1",  # macOS and Windows also have proxy settings outside the environment
    OPENAI_API_KEY="dummy",
    ANTHROPIC_API_KEY="dummy",
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_EC2_METADATA_DISABLED="true",
    GOOGLE_API_KEY="dummy",
    NO_GCE_CHECK="true",
    PYTHON_DOTENV_DISABLED="1",
    DO_NOT_TRACK="1",
    OTEL_SDK_DISABLED="true",
    AGENT_FRAMEWORK_USER_AGENT_DISABLED="true",
    AGNO_TELEMETRY="false",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    DISABLE_AUTOUPDATER="1",
    DISABLE_ERROR_REPORTING="1",
    DISABLE_TELEMETRY="1",
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_TRACKING="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    LANGSMITH_TRACING="false",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    PYDANTIC_AI_NO_BANNER="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
)
