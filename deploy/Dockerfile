# From the repository's root: docker build -f deploy/Dockerfile -t tracebridge .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
# The dependencies have a layer of their own, which a change to the code leaves alone.
COPY requirements.txt .
RUN python -m venv /opt/tracebridge \
    && /opt/tracebridge/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/tracebridge/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
# git reads histories for audits and test links. tini collects the processes that a killed child leaves.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --shell /usr/sbin/nologin tracebridge \
    && install -d -o tracebridge -g tracebridge -m 700 /data
COPY --from=build /opt/tracebridge /opt/tracebridge
# The word vectors are cached under HOME, so the volume keeps them too.
ENV PATH=/opt/tracebridge/bin:$PATH HOME=/data TRACEBRIDGE_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=5); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "tracebridge"]
CMD ["serve", "--host", "0.0.0.0"]
