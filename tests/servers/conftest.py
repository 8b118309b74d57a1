import secrets
from types import SimpleNamespace

import pytest

from tests.support.server import Server
from tests.support.services import Nginx, Redis


@pytest.fixture(scope="package")
def cluster(postgres, stand_ins):
    """Two servers that share PostgreSQL, Redis and a key, but no folder; and nginx in front of them."""
    nginx = Nginx()
    with postgres.database() as url, Redis() as redis:
        shared = {
            **stand_ins,
            "DATABASE_URL": url,
            "REDIS_URL": redis.url,
            "LITEBOT_PUBLIC_URL": nginx.url,
            "LITEBOT_SECRET_KEY": secrets.token_urlsafe(50),
            "LITEBOT_EMBEDDINGS": "none",
        }
        with Server(**shared) as one, Server(**shared) as two, nginx.in_front_of(one, two):
            two.token = one.token
            yield SimpleNamespace(one=one, two=two, redis=redis, nginx=nginx)


@pytest.fixture
def one(cluster):
    return cluster.one


@pytest.fixture
def two(cluster):
    return cluster.two
