# Marian's wheel exists only for x86-64, and for Python up to 3.12.
FROM --platform=linux/amd64 python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends less openssh-server rsync tmux \
    # Delete the host keys that the package made, or every copy of the image would share them.
    && rm -rf /etc/ssh/ssh_host_* /var/lib/apt/lists/*

# Install into /usr/local: tmux starts a login shell, which drops other folders from PATH.
ARG EXTRAS=download
RUN --mount=type=bind,target=/src --mount=type=cache,target=/root/.cache/pip \
    pip install --root-user-action=ignore -c /src/constraints.txt "/src[$EXTRAS]" psycopg2-binary

COPY --chmod=755 docker/login docker/serve-mlflow docker/serve-ssh docker/sshd_config /opt/copylab/

# The ids must match the owner of the mounted folder. Debian may already use that group id.
# sshd gives each terminal to the group tty. Without root, only a member of that group can do so.
ARG USER_ID=1000
ARG GROUP_ID=1000
RUN if [ "$USER_ID" = 0 ]; then echo "The user id must not be root's, 0." >&2; exit 1; fi \
    && groupadd --non-unique --gid "$GROUP_ID" copylab \
    && useradd --no-log-init --create-home --uid "$USER_ID" --gid "$GROUP_ID" \
        --groups tty --password '*' --shell /opt/copylab/login copylab \
    && install -d -o copylab -g copylab /var/lib/mlflow

USER copylab
WORKDIR /home/copylab
ENV LANG=C.UTF-8 SHELL=/bin/bash COPYLAB_LAB=/home/copylab/lab MLFLOW_DISABLE_TELEMETRY=true
CMD ["copylab", "--help"]
