# What a bridge needs beyond suite.yaml to run the cases of "petrel check --write-suite".
tests:
  - process: order.bpmn
    cases:
      - name: returns
        tasks:
          Approve: {returns: {ok: true}}
          Charge: {returns: {receipt: R1, total: 12.5}}
        steps:
          - start: {variables: {count: 3}}
          - expect: {completed: [Approve, Charge, Ship], variables: {count: 3, receipt: R1, total: 12.5, other: null}, ended: true}
      - name: waits
        tasks:
          Approve: {waits: true, returns: {ok: true, by: nobody}}
        steps:
          - start: order
          - expect: {active: [Approve, withdrawn], variables: {ok: null}, ended: false}
          - complete: {task: Approve, variables: {ok: false}}
          - expect: {completed: [Approve, dropped], variables: {ok: false, by: nobody}, ended: true}
      - name: interrupted
        tasks:
          Approve: {waits: true}
        steps:
          - start: order
          - message: withdrawal
          - expect: {completed: [withdrawn, dropped], ended: true}
          - complete: {task: Approve}
          - expect: {error: runtime}
      - name: throws twice
        tasks:
          Charge: [{throw: DECLINED}, {throw: DECLINED}, {returns: {receipt: R3}}]
        steps:
          - start: {variables: {ok: true}}
          - expect: {completed: [Remind, Remind, Charge, Ship], variables: {receipt: R3}, ended: true}
      - name: takes time
        tasks:
          Charge: {duration: 3s}
        steps:
          - start: {variables: {ok: true}}
          - expect: {active: [Charge], ended: false}
          - wait: 4s
          - expect: {completed: [Charge, Ship], ended: true}
