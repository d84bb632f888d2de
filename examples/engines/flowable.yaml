# Install it first: examples/engines/flowable/install ~/.cache/petrel/engines/flowable
version: 1
name: Flowable 7.1.0
adapter: flowable
url: http://127.0.0.1:${PORT}/process-api
start:
  - spring-boot/start
  - ${PETREL_ENGINES}/flowable
  - ${PORT}
  - ${HERE}/flowable/application.properties
