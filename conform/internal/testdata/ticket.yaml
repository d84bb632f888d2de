# For Apache ODE. The part "session" travels in the SOAP header on all four ways: to the process, to its partner, and back.
tests:
  - process: ticket.bpel
    partners:
      office:
        rules:
          - {operation: book, when: {part: session, value: in}, reply: {parts: {session: out, seat: 7A}}}
      till:
        rules:
          - {operation: count, when: {part: session, value: in}, reply: {parts: {session: out, count: 2}}}
    cases:
      - {name: document, steps: [{send: {operation: book, parts: {session: in, seat: any}}, expect: {part: session, value: out}}]}
      - {name: rpc, steps: [{send: {operation: count, parts: {session: in, count: 1}}, expect: {part: session, value: out}}]}
