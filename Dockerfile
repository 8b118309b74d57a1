FROM python:3.11-slim-trixie

# pg_dump, for `litebot backup`. It must be no older than the server in compose.yaml.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*

ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 LITEBOT_DATA=/data
COPY requirements.txt /source/
RUN pip install --requirement /source/requirements.txt
COPY . /source
RUN pip install "/source[postgres,uvicorn]" \
    && useradd --create-home --uid 1000 litebot \
    && install --directory --owner litebot --mode 700 /data

USER litebot
WORKDIR /data
VOLUME /data
EXPOSE 3345
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:3345/healthz', timeout=5)"]
CMD ["litebot", "serve", "--host", "0.0.0.0"]
