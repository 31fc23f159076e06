"""The providers that we know: their hosts, and the variables that hold their keys and addresses."""

import os
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

# Whole hosts, since a provider's domain may also name its customers' machines and buckets.
_KEY_BY_HOST = {
    "api.openai.com": "OPENAI_API_KEY",
    "*.api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "*.openai.azure.com": "AZURE_OPENAI_API_KEY",
    "*.cognitiveservices.azure.com": "AZURE_OPENAI_API_KEY",
    "*.services.ai.azure.com": "AZURE_OPENAI_API_KEY",
    "api.cerebras.ai": "CEREBRAS_API_KEY",
    "api.deepseek.com": "DEEPSEEK_API_KEY",
    "api.fireworks.ai": "FIREWORKS_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "api.groq.com": "GROQ_API_KEY",
    "router.huggingface.co": "HF_TOKEN",
    "api-inference.huggingface.co": "HF_TOKEN",
    "api.mistral.ai": "MISTRAL_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "*.openrouter.ai": "OPENROUTER_API_KEY",
    "api.together.ai": "TOGETHER_API_KEY",
    "api.together.xyz": "TOGETHER_API_KEY",
    "api.x.ai": "XAI_API_KEY",
    "*.api.x.ai": "XAI_API_KEY",
}

# All that SDKs and frameworks read a model provider's key or token from.
_OTHER_KEYS = """
    OPENAI_ADMIN_KEY CODEX_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_ADMIN_KEY ANTHROPIC_AWS_API_KEY
    ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_IDENTITY_TOKEN CLAUDE_API_KEY CLAUDE_CODE_OAUTH_TOKEN AZURE_API_KEY
    AZURE_AD_TOKEN AZURE_OPENAI_KEY AZURE_OPENAI_AD_TOKEN AZURE_AI_API_KEY AZURE_INFERENCE_CREDENTIAL
    GOOGLE_API_KEY GOOGLE_GENAI_API_KEY GOOGLE_GENAI_ACCESS_TOKEN GOOGLE_GENERATIVE_AI_API_KEY
    AWS_BEARER_TOKEN_BEDROCK AWS_BEDROCK_API_KEY AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
    HUGGINGFACE_API_KEY HUGGING_FACE_HUB_TOKEN HUGGINGFACEHUB_API_TOKEN TOGETHERAI_API_KEY
    TOGETHER_AI_API_KEY FIREWORKS_AI_API_KEY GROK_API_KEY CO_API_KEY COHERE_API_KEY PERPLEXITY_API_KEY
    PERPLEXITYAI_API_KEY PPLX_API_KEY DASHSCOPE_API_KEY DEEPINFRA_API_KEY MINIMAX_API_KEY MOONSHOT_API_KEY
    MOONSHOTAI_API_KEY NEBIUS_API_KEY NVIDIA_API_KEY OLLAMA_API_KEY SAMBANOVA_API_KEY VOYAGE_API_KEY
    ZAI_API_KEY LLAMA_API_KEY LITELLM_API_KEY LITELLM_PROXY_API_KEY AI_GATEWAY_API_KEY
    VERCEL_AI_GATEWAY_API_KEY PYDANTIC_AI_GATEWAY_API_KEY
"""
KEY_VARIABLES = frozenset([*_KEY_BY_HOST.values(), *_OTHER_KEYS.split()])

# The words in which providers say that every further request will fail too.
NO_CREDIT = re.compile(rb"insufficient_quota|credit balance")
NO_SUCH_MODEL = re.compile(
    rb"model_not_found|invalid[_ ]model|(unknown|not a valid) model|model not (exist|found)", re.IGNORECASE
)
BAD_KEY = re.compile(rb"API_KEY_INVALID|(invalid|incorrect) api[_ ]key|valid api key", re.IGNORECASE)

# Of providers whose protocols the gateway does not speak. Without one of these, a client goes
# to its provider's usual address.
_OVERRIDES = """
    GOOGLE_GEMINI_BASE_URL GEMINI_API_BASE GOOGLE_VERTEX_BASE_URL VERTEXAI_API_BASE
    ANTHROPIC_VERTEX_BASE_URL AWS_ENDPOINT_URL_BEDROCK_RUNTIME AWS_BEDROCK_RUNTIME_ENDPOINT
    AWS_BEDROCK_BASE_URL ANTHROPIC_AWS_BASE_URL ANTHROPIC_BEDROCK_BASE_URL ANTHROPIC_BEDROCK_MANTLE_BASE_URL
    ANTHROPIC_GOOGLE_CLOUD_BASE_URL CEREBRAS_BASE_URL CEREBRAS_API_BASE CO_API_URL CO_BASE_URL
    COHERE_API_BASE DEEPSEEK_BASE_URL DEEPSEEK_API_BASE FIREWORKS_API_BASE GROQ_BASE_URL GROQ_API_BASE
    MISTRAL_BASE_URL MISTRAL_API_BASE OPENROUTER_BASE_URL OPENROUTER_API_BASE TOGETHER_BASE_URL
    TOGETHER_API_BASE XAI_API_BASE
"""
OTHER_ENDPOINTS = tuple(_OVERRIDES.split())
# These have no usual address, and a client or a program takes one's presence for a choice of provider.
CHOSEN_ENDPOINTS = (
    "AZURE_AI_API_BASE",
    "ANTHROPIC_FOUNDRY_BASE_URL",
    "OPENAI_WEBSOCKET_BASE_URL",
    "LITELLM_PROXY_API_BASE",
    "PYDANTIC_AI_GATEWAY_BASE_URL",
)


def key_variable_of(host: str) -> str | None:
    return next((name for pattern, name in _KEY_BY_HOST.items() if fnmatchcase(host, pattern)), None)


def dotenv_files() -> list[Path]:
    """Those that a program may load itself, the nearest first."""
    files = (folder / ".env" for folder in (Path.cwd(), *Path.cwd().parents))
    return [file for file in files if os.access(file, os.R_OK) and file.is_file()]


def real_keys(also: Collection[str] = ()) -> list[str]:
    """The values of the providers' variables, and of those named."""
    return [key for name in sorted({*KEY_VARIABLES, *also}) if (key := os.environ.get(name, "").strip())]
