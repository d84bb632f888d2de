// Evaluates expressions with an engine's own JUEL or Groovy, on an execution of a running instance.
// Arguments: camunda or flowable, juel or groovy, and a file with a line {"text", "variables"} for each.
import com.fasterxml.jackson.databind.ObjectMapper

def (vendor, language, file) = args
def camunda = vendor == 'camunda'
def root = camunda ? 'org.camunda.bpm.engine' : 'org.flowable.engine'
def config = Class.forName(root + '.ProcessEngineConfiguration').createStandaloneInMemProcessEngineConfiguration()
if (camunda) config.enforceHistoryTimeToLive = false
def engine = config.setHistory('none').buildProcessEngine()
engine.repositoryService.createDeployment().addString('p.bpmn', '''
<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:p"><process id="p" isExecutable="true">
<startEvent id="s"/><sequenceFlow id="f" sourceRef="s" targetRef="u"/><userTask id="u"/></process></definitions>'''.trim()).deploy()
def id = engine.runtimeService.startProcessInstanceByKey('p').id

def evaluate = { text, execution ->
    if (language == 'juel') return config.expressionManager.createExpression('${' + text + '}').getValue(execution)
    if (camunda) return config.scriptingEnvironment.execute(config.scriptFactory.createScriptFromSource('groovy', text), execution)
    def request = Class.forName('org.flowable.common.engine.impl.scripting.ScriptEngineRequest').builder()
    config.scriptingEngines.evaluate(request.language('groovy').script(text).variableContainer(execution).build()).result
}

def json = new ObjectMapper()
def command = Class.forName(camunda ? root + '.impl.interceptor.Command' : 'org.flowable.common.engine.impl.interceptor.Command')
def executor = camunda ? config.commandExecutorTxRequired : config.commandExecutor
new File(file).readLines('UTF-8').each { line ->
    def trial = json.readValue(line, Map)
    def result
    executor.execute({ context ->
        def execution = camunda ? context.executionManager.findExecutionById(id) : config.executionEntityManager.findById(id)
        // As the adapters do, which name the type of a variable but not of its properties.
        trial.variables.each { name, value -> execution.setVariable(name, value instanceof Integer ? value.longValue() : value) }
        try {
            result = json.writeValueAsString([value: evaluate(trial.text, execution)])
        } catch (Exception e) {
            result = json.writeValueAsString([error: e.toString()])
        }
        execution.removeVariables()
    }.asType(command))
    System.out.write("result $result\n".getBytes('UTF-8'))
}
System.out.flush()
System.exit(0)
