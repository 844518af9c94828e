FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source && useradd --create-home --uid 1000 gizi

USER 1000
WORKDIR /home/gizi

# The cache stays writable: on another kind of processor the kernels compile again at launch.
ENV NUMBA_CACHE_DIR=/home/gizi/.cache/numba
RUN python -c "from core.analysis.warmup import warm_up; warm_up()"

# Given the address that browsers use, Streamlit does not ask an outside service for its own.
ENV STREAMLIT_SERVER_ADDRESS=0.0.0.0 STREAMLIT_BROWSER_SERVER_ADDRESS=localhost
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8501/_stcore/health')"]
CMD ["gizi", "--port", "8501", "--no-browser"]
