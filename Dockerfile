FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/tengate UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
WORKDIR /source
# The libraries first, so that a change to Tengate does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim-bookworm
# Pango and the fonts draw PDFs. curl is for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl fontconfig fonts-inter fonts-noto-cjk \
        fonts-noto-color-emoji fonts-noto-core \
        libharfbuzz-subset0 libpango-1.0-0 libpangoft2-1.0-0 \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --create-home tengate \
    && install -d -o tengate -g tengate -m 700 /data
COPY --from=build /opt/tengate /opt/tengate
ENV PATH=/opt/tengate/bin:$PATH TENGATE_DATA_DIR=/data
USER 10001:10001
WORKDIR /home/tengate
VOLUME /data
EXPOSE 8000
CMD ["gunicorn", "--config", "python:tengate.serving.gunicorn", "--bind", "0.0.0.0:8000"]
