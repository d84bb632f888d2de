# Corners of fault handling that betsy does not test. Each process answers with what it has done.
tests:
  - process: default-handler.bpel
    cases: [{steps: [{send: {operation: apply, value: 1}, expect: {value: began undone caught}}]}]
  - process: failed-compensation.bpel
    cases: [{steps: [{send: {operation: apply, value: 1}, expect: {value: began caught}}]}]
  - process: dead-link.bpel
    cases: [{steps: [{send: {operation: apply, value: 1}, expect: {value: began caught}}]}]
