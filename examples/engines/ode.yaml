# Apache ODE on loopback. Install it first: ode/install ~/.cache/petrel/engines/ode
version: 1
name: Apache ODE 1.3.5
adapter: ode
url: http://127.0.0.1:${PORT}/ode
start: [ode/start, "${PETREL_ENGINES}/ode", "${PORT}"]
