# Written by `make compose`, from images/compose.yaml.jinja. docs/containers.md has the settings.

x-confined: &confined
  read_only: true
  cap_drop: ["ALL"]
  security_opt: ["no-new-privileges:true"]
  init: true
  pids_limit: 512
  tmpfs: ["/tmp:exec,size=512m,mode=1777"]
  pull_policy: never

x-build: &build
  context: .
  network: ${WIREARENA_BUILD_NETWORK:-default}

x-build-arguments: &build-arguments
  BASE_IMAGE: ${WIREARENA_BASE_IMAGE:-python:3.11-slim-bookworm}
  EXTRA_CA: ${WIREARENA_BUILD_CA:-}
  PIP_INDEX_URL:  # from the environment

x-worker: &worker
  <<: *confined
  restart: unless-stopped
  mem_limit: ${WIREARENA_WORKER_MEMORY:-2g}
  memswap_limit: ${WIREARENA_WORKER_MEMORY:-2g}
  networks: [workers]
  environment: {WIREARENA_SEALED: "1"}
  dns: ["127.0.0.1"]
  sysctls: {"net.ipv4.tcp_tw_reuse": "1"}
  depends_on:
    redis: {condition: service_healthy}
    gateway: {condition: service_started}
  healthcheck:
    # The worker touches this file at each heartbeat, once its framework has loaded.
    test: find /tmp/healthy -newermt '-10 seconds' | grep -q .
    interval: 10s
    start_period: 300s

services:
  redis:
    <<: *confined
    image: wirearena-redis
    build:
      <<: *build
      dockerfile: images/redis.Dockerfile
      args:
        REDIS_IMAGE: ${WIREARENA_REDIS_IMAGE:-redis:7.4-bookworm}
    labels: {wirearena.role: redis}
    restart: unless-stopped
    cap_add: ["SETUID", "SETGID", "KILL"]
    networks: [outside, workers]
    ports: ["${WIREARENA_BIND:-127.0.0.1}:${WIREARENA_REDIS_PORT:-}:6379"]
    volumes:
      - control-keys:/keys/control
      - vanilla-key:/keys/workers/vanilla
      - agno-key:/keys/workers/agno
      - claude_agent_sdk-key:/keys/workers/claude_agent_sdk
      - crewai-key:/keys/workers/crewai
      - google_adk-key:/keys/workers/google_adk
      - langgraph-key:/keys/workers/langgraph
      - llamaindex-key:/keys/workers/llamaindex
      - microsoft_af-key:/keys/workers/microsoft_af
      - openai_agents-key:/keys/workers/openai_agents
      - pydantic_ai-key:/keys/workers/pydantic_ai
      - smolagents-key:/keys/workers/smolagents
      - smolagents_code-key:/keys/workers/smolagents_code
      - strands-key:/keys/workers/strands
    healthcheck:
      test: REDISCLI_AUTH=$$(cat /keys/control/redis) redis-cli --user orchestrator ping | grep -q PONG
      interval: 3s
      start_period: 30s

  gateway:
    <<: *confined
    image: wirearena-gateway
    build: {<<: *build, dockerfile: images/gateway.Dockerfile, args: *build-arguments}
    labels: {wirearena.role: gateway}
    restart: unless-stopped
    networks: [outside, workers]
    environment:
      WIREARENA_HTTPS_PROXY: ${https_proxy:-${HTTPS_PROXY:-}}
      WIREARENA_NO_PROXY: ${no_proxy:-${NO_PROXY:-}}
    # The engine picks a free port, so that there can be several gateways.
    ports: ["${WIREARENA_BIND:-127.0.0.1}::8000"]
    volumes: ["control-keys:/keys/control:ro"]
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/8000 && printf 'GET /healthz HTTP/1.0\r\n\r\n' >&3 && grep -q '"ok"' <&3
      interval: 5s
      start_period: 60s

  orchestrator:
    <<: *confined
    image: wirearena-gateway
    profiles: [orchestrator]
    # It starts as root only to become the owner of this folder.
    user: root
    cap_add: [SETUID, SETGID, KILL]
    entrypoint: [python, -P, -m, arena.cli.containers.orchestrator_service]
    working_dir: /work
    networks: [workers]
    volumes: [".:/work", "control-keys:/keys/control:ro"]
    environment: [WIREARENA_INSIDE_STACK=1, HOME=/tmp, OPENAI_API_KEY, ANTHROPIC_API_KEY]
    depends_on:
      - gateway
      - vanilla
      - agno
      - claude_agent_sdk
      - crewai
      - google_adk
      - langgraph
      - llamaindex
      - microsoft_af
      - openai_agents
      - pydantic_ai
      - smolagents
      - smolagents_code
      - strands

  vanilla:
    <<: *worker
    image: wirearena-vanilla
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: vanilla}
    labels: {wirearena.role: worker, wirearena.framework: vanilla}
    volumes: ["vanilla-key:/keys:ro"]

  agno:
    <<: *worker
    image: wirearena-agno
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: agno}
    labels: {wirearena.role: worker, wirearena.framework: agno}
    volumes: ["agno-key:/keys:ro"]

  claude_agent_sdk:
    <<: *worker
    image: wirearena-claude_agent_sdk
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: claude_agent_sdk}
    labels: {wirearena.role: worker, wirearena.framework: claude_agent_sdk}
    volumes: ["claude_agent_sdk-key:/keys:ro"]

  crewai:
    <<: *worker
    image: wirearena-crewai
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: crewai}
    labels: {wirearena.role: worker, wirearena.framework: crewai}
    volumes: ["crewai-key:/keys:ro"]

  google_adk:
    <<: *worker
    image: wirearena-google_adk
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: google_adk}
    labels: {wirearena.role: worker, wirearena.framework: google_adk}
    volumes: ["google_adk-key:/keys:ro"]

  langgraph:
    <<: *worker
    image: wirearena-langgraph
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: langgraph}
    labels: {wirearena.role: worker, wirearena.framework: langgraph}
    volumes: ["langgraph-key:/keys:ro"]

  llamaindex:
    <<: *worker
    image: wirearena-llamaindex
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: llamaindex}
    labels: {wirearena.role: worker, wirearena.framework: llamaindex}
    volumes: ["llamaindex-key:/keys:ro"]

  microsoft_af:
    <<: *worker
    image: wirearena-microsoft_af
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: microsoft_af}
    labels: {wirearena.role: worker, wirearena.framework: microsoft_af}
    volumes: ["microsoft_af-key:/keys:ro"]

  openai_agents:
    <<: *worker
    image: wirearena-openai_agents
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: openai_agents}
    labels: {wirearena.role: worker, wirearena.framework: openai_agents}
    volumes: ["openai_agents-key:/keys:ro"]

  pydantic_ai:
    <<: *worker
    image: wirearena-pydantic_ai
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: pydantic_ai}
    labels: {wirearena.role: worker, wirearena.framework: pydantic_ai}
    volumes: ["pydantic_ai-key:/keys:ro"]

  smolagents:
    <<: *worker
    image: wirearena-smolagents
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: smolagents}
    labels: {wirearena.role: worker, wirearena.framework: smolagents}
    volumes: ["smolagents-key:/keys:ro"]

  smolagents_code:
    <<: *worker
    image: wirearena-smolagents_code
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: smolagents_code}
    labels: {wirearena.role: worker, wirearena.framework: smolagents_code}
    volumes: ["smolagents_code-key:/keys:ro"]

  strands:
    <<: *worker
    image: wirearena-strands
    build:
      <<: *build
      dockerfile: images/worker.Dockerfile
      args: {<<: *build-arguments, FRAMEWORK: strands}
    labels: {wirearena.role: worker, wirearena.framework: strands}
    volumes: ["strands-key:/keys:ro"]

networks:
  outside: {}
  workers:
    internal: true
    # The host gets no address on it, so that workers cannot reach the host's own servers.
    driver_opts: {"com.docker.network.bridge.inhibit_ipv4": "true"}

volumes:
  control-keys: {}
  vanilla-key: {}
  agno-key: {}
  claude_agent_sdk-key: {}
  crewai-key: {}
  google_adk-key: {}
  langgraph-key: {}
  llamaindex-key: {}
  microsoft_af-key: {}
  openai_agents-key: {}
  pydantic_ai-key: {}
  smolagents-key: {}
  smolagents_code-key: {}
  strands-key: {}
