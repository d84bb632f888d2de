# What "petrel hunt" has found on this engine. docs/hunt.md explains each process.
version: 1
tests:
  - process: completion-condition.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '2', x: '3'}}
            expect: {parts: {log: 2 step2;, x: '3'}}
  - process: lost-compensation.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '2', x: '3'}}
            expect: {parts: {log: 2 step5; step1; caught;, x: '3'}}
  - process: lost-compensation-in-for-each.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '2', x: '3'}}
            expect: {parts: {log: 2 step1; step1;, x: '3'}}
  - process: lost-compensation-in-while.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '2', x: '3'}}
            expect: {parts: {log: 2 round1; round1; step1; step1;, x: '3'}}
  - process: missing-default-handler.bpel
    cases:
      - steps:
          - send: {operation: run, as: request1, parts: {log: '2', x: '3'}}
          - await: request1
            expect: {parts: {log: 2 step2;, x: '3'}}
  - process: missing-default-handler-on-join.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '2', x: '3'}}
            expect: {parts: {log: 2 step1;, x: '3'}}
  - process: last-link.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '2', x: '3'}}
            expect: {parts: {log: 2 step1; step4;, x: '3'}}
  - process: termination-link.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '1', x: '1'}}
            expect: {parts: {log: '1', x: '1'}}
  - process: termination-link-to-sibling.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '2', x: '3'}}
            expect: {parts: {log: '2', x: '3'}}
  - process: link-from-throw.bpel
    cases:
      - steps:
          - send: {operation: run, parts: {log: '1', x: '1'}}
            expect: {parts: {log: '1', x: '1'}}
  - process: last-link-into-pick.bpel
    cases:
      - steps:
          - send: {operation: run, as: request1, parts: {log: '2', x: '3'}}
          - send: {operation: event0, value: '3'}
          - await: request1
            expect: {exit: true}
