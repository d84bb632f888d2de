tests:
  - process: race.bpel
    cases:
      - name: either order
        steps: [{send: {operation: compute, value: 5}, expect: {oneOf: [{value: 11}, {value: 12}]}}]
      - name: in document order
        steps: [{send: {operation: compute, value: 5}, expect: {value: 12}}]
      - name: miscalculated
        steps: [{send: {operation: compute, value: 5}, expect: {value: 10}}]
