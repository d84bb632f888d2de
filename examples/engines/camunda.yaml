# Install it first: examples/engines/camunda/install ~/.cache/petrel/engines/camunda
version: 1
name: Camunda 7.24.0
adapter: camunda
url: http://127.0.0.1:${PORT}/engine-rest
start:
  - spring-boot/start
  - ${PETREL_ENGINES}/camunda
  - ${PORT}
  - ${HERE}/camunda/application.properties
