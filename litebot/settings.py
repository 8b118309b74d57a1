"""Every setting, read from the environment. docs/settings.md describes them."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from litebot import admin_site, keys, logs
from litebot import environment as env

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "static").is_dir() else PACKAGE.parent
DATA_DIR = env.folder("LITEBOT_DATA", "litebot-data")

SECRET_KEY = env.text("LITEBOT_SECRET_KEY") or keys.stored_key(DATA_DIR)
SECRET_KEY_FALLBACKS = env.items("LITEBOT_SECRET_KEY_FALLBACKS")
DEBUG = False
LOGGING = logs.configuration(
    env.choice("LITEBOT_LOG_FORMAT", "text", "json"),
    env.choice("LITEBOT_LOG_LEVEL", "info", "debug", "warning", "error"),
)

PUBLIC_URL = env.origin("LITEBOT_PUBLIC_URL")
# Loopback is always allowed, for health checks and for proxies that do not pass the host name on.
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]

TRUSTED_PROXIES = env.items("LITEBOT_TRUSTED_PROXIES")
OUTBOUND_ALLOW = env.items("LITEBOT_OUTBOUND_ALLOW")
PLUGINS = env.items("LITEBOT_PLUGINS")
MCP_SERVERS_FILE = env.text("LITEBOT_MCP_SERVERS")
RETENTION_DAYS = env.positive_number("LITEBOT_RETENTION_DAYS")
WEBHOOK_URL = env.text("LITEBOT_WEBHOOK_URL")
WEBHOOK_SECRET = env.text("LITEBOT_WEBHOOK_SECRET")
VISUAL_EDITOR = env.text("ENABLE_VISUAL_EDITOR", "true") == "true"
EMBEDDINGS = env.text("LITEBOT_EMBEDDINGS", "Xenova/all-MiniLM-L6-v2")
LIMITS = env.limits()

SPEECH_PROVIDER = env.text("LITEBOT_SPEECH_PROVIDER")
TRANSCRIPTION_MODEL = env.text("LITEBOT_TRANSCRIPTION_MODEL", "whisper-1")
SPEECH_MODEL = env.text("LITEBOT_SPEECH_MODEL", "tts-1")
SPEECH_VOICE = env.text("LITEBOT_SPEECH_VOICE", "alloy")

INSTALLED_APPS = [
    "litebot",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "flows",
    "bots",
    "bots.outbound",
    "bots.scripts",
    "bots.tools",
    "bots.providers",
    "bots.knowledge",
    "bots.mcp",
    "chat",
    "chat.testing",
    "chat.desk",
    "chat.transports.openai",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "litebot.middleware.FrontDoor",
    "bots.middleware.Safeguards",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "litebot.urls"
ASGI_APPLICATION = "litebot.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
USE_TZ = True
TIME_ZONE = "UTC"
FORMAT_MODULE_PATH = "litebot.formats"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if env.text("DATABASE_URL"):
    DATABASES = {"default": env.postgres("DATABASE_URL")}
    # Under ASGI each request has a thread of its own, so persistent connections would exhaust the server.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 2, "max_size": 16, "timeout": 10}
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
else:
    # The admin's theme and DRF import this if they can, and with it 10 MB of psycopg. Both do without.
    sys.modules.setdefault("django.contrib.postgres", None)  # type: ignore[arg-type]
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "litebot.sqlite3",
            "OPTIONS": {
                # A commit changes a row on each of some ten pages, and smaller pages are quicker to sync.
                "init_command": "PRAGMA page_size=2048; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                "transaction_mode": "IMMEDIATE",
                "timeout": 10,
            },
        }
    }

REDIS_URL = env.redis("REDIS_URL")
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    if REDIS_URL
    else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["bots.api.signin.BearerToken", "bots.api.signin.AdminLogin"],
    "DEFAULT_PERMISSION_CLASSES": ["bots.api.signin.Roles"],
    "DEFAULT_PARSER_CLASSES": ["bots.api.envelope.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["bots.api.envelope.Renderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "bots.api.envelope.Negotiation",
    "DEFAULT_PAGINATION_CLASS": "bots.api.envelope.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "bots.api.envelope.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "LiteBot API",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`, or sign in to the [admin](/admin/) first.",
    "VERSION": "1.0.0",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["litebot.chat_schema.add_chat_routes", "bots.api.schema.apply_conventions"],
}
UNFOLD = admin_site.UNFOLD  # type: ignore[has-type]
LOGIN_REDIRECT_URL = "admin:index"
