<!-- The least that ODE needs of Axis2: SOAP over HTTP, dispatched by ODE's own handlers. -->
<axisconfig name="ode">
  <parameter name="servicePath">processes</parameter>
  <parameter name="hotdeployment">false</parameter>
  <parameter name="DrillDownToRootCauseForFaultReason">true</parameter>
  <transportSender name="http" class="org.apache.axis2.transport.http.CommonsHTTPTransportSender">
    <parameter name="PROTOCOL">HTTP/1.1</parameter>
  </transportSender>
  <phaseOrder type="InFlow">
    <phase name="Transport">
      <handler name="ByURL" class="org.apache.axis2.dispatchers.RequestURIBasedDispatcher"/>
      <handler name="ByAction" class="org.apache.axis2.dispatchers.SOAPActionBasedDispatcher"/>
      <handler name="Service" class="org.apache.ode.axis2.hooks.ODEAxisServiceDispatcher"/>
    </phase>
    <phase name="Security"/>
    <phase name="PreDispatch">
      <handler name="Operation" class="org.apache.ode.axis2.hooks.ODEAxisOperationDispatcher"/>
    </phase>
    <phase name="Dispatch" class="org.apache.axis2.engine.DispatchPhase"/>
    <phase name="ProcessHeader">
      <handler name="SessionIn" class="org.apache.ode.axis2.hooks.SessionInHandler"/>
    </phase>
  </phaseOrder>
  <phaseOrder type="OutFlow">
    <phase name="ProcessHeader">
      <handler name="SessionOut" class="org.apache.ode.axis2.hooks.SessionOutHandler"/>
    </phase>
    <phase name="MessageOut"/>
  </phaseOrder>
  <phaseOrder type="InFaultFlow">
    <phase name="PreDispatch"/>
    <phase name="Dispatch" class="org.apache.axis2.engine.DispatchPhase"/>
  </phaseOrder>
  <phaseOrder type="OutFaultFlow">
    <phase name="MessageOut"/>
  </phaseOrder>
</axisconfig>
