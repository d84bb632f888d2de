# Install it first: examples/engines/bpmn-engine/install ~/.cache/petrel/engines/bpmn-engine
version: 1
name: bpmn-engine 25.0.1
adapter: command
command:
  - node
  - bpmn-engine/bridge.cjs
  - ${PETREL_ENGINES}/bpmn-engine
options:
  expressions: javascript
