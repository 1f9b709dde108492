# One node on this machine's loopback, to try `--to` with. See docs/elasticsearch.md.
#
#     ELASTIC_PASSWORD=choose-one docker compose up --wait elasticsearch
#     docker compose up --wait opensearch

x-node: &node
  ports: ["127.0.0.1:9200:9200"]
  healthcheck:
    test: curl --fail --silent --user "elastic:$$ELASTIC_PASSWORD" 'http://localhost:9200/_cluster/health?wait_for_status=yellow'
    interval: 5s
    retries: 36

services:
  elasticsearch:
    <<: *node
    profiles: [elasticsearch]
    image: elasticsearch:8.19.3
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD:
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]

  opensearch:
    <<: *node
    profiles: [opensearch]
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["opensearch:/usr/share/opensearch/data"]

volumes:
  elasticsearch:
  opensearch:
