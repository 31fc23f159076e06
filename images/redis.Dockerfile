# Redis, with a start-up script that makes the stack's secrets.
ARG REDIS_IMAGE=redis:7.4-bookworm

FROM ${REDIS_IMAGE}
COPY images/redis.sh images/worker.acl /opt/wirearena/
ENTRYPOINT ["sh", "/opt/wirearena/redis.sh"]
