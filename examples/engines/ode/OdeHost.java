import java.security.Permission;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Properties;
import javax.persistence.EntityManagerFactory;
import javax.persistence.Persistence;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.ode.axis2.hooks.ODEAxisServlet;
import org.mortbay.jetty.Server;
import org.mortbay.jetty.bio.SocketConnector;
import org.mortbay.jetty.servlet.Context;

/** Serves ODE's own servlet on loopback, in place of ode.war and its prebuilt database. */
public class OdeHost {
    private static final String DRIVER = "org.apache.derby.jdbc.EmbeddedDriver";
    private static final String DATABASE = "jdbc:derby:memory:ode;create=true";

    public static void main(String[] args) {
        Logger.getRootLogger().removeAllAppenders();
        Logger.getRootLogger().addAppender(new ConsoleAppender(new PatternLayout("%d{ABSOLUTE} %p [%c{1}] %m%n")));
        Logger.getRootLogger().setLevel(Level.WARN);
        Logger.getLogger("org.apache.ode").setLevel(Level.INFO);
        // It would report that its WSDL, which only the war has, is missing.
        Logger.getLogger("org.apache.ode.axis2.service.ManagementService").setLevel(Level.OFF);
        try {
            System.setSecurityManager(new LoopbackOnly());
            createTables();
            serve(Integer.parseInt(args[0]));
            holdPoller();
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1);
        }
    }

    private static void createTables() throws Exception {
        Class.forName(DRIVER);
        try (Connection connection = DriverManager.getConnection(DATABASE, "sa", "sa")) {
            // The scheduler uses plain JDBC, so no mapping describes its table.
            connection.createStatement().execute("create table ODE_JOB ("
                + "jobid varchar(64) primary key, nodeid varchar(64), ts bigint, scheduled int, transacted int,"
                + "instanceId bigint, mexId varchar(255), processId varchar(255), type varchar(255),"
                + "channel varchar(255), correlatorId varchar(255), correlationKeySet varchar(255),"
                + "retryCount int, inMem int, detailsExt blob)");
            connection.createStatement().execute("create table ODE_SCHEMA_VERSION (version int)");
        }
        for (String unit : new String[] {"ode-store", "ode-dao"}) {
            Properties settings = new Properties();
            settings.put("openjpa.ConnectionDriverName", DRIVER);
            settings.put("openjpa.ConnectionURL", DATABASE);
            settings.put("openjpa.ConnectionUserName", "sa");
            settings.put("openjpa.ConnectionPassword", "sa");
            settings.put("openjpa.TransactionMode", "local");
            settings.put("openjpa.Log", "commons");
            settings.put("openjpa.jdbc.SynchronizeMappings", "buildSchema");
            EntityManagerFactory factory = Persistence.createEntityManagerFactory(unit, settings);
            factory.createEntityManager().close();
            factory.close();
        }
    }

    private static void serve(int port) throws Exception {
        SocketConnector connector = new SocketConnector();
        connector.setHost("127.0.0.1");
        connector.setPort(port);
        Server server = new Server();
        server.addConnector(connector);
        Context context = new Context(server, "/ode", Context.SESSIONS);
        context.setResourceBase(".");
        context.addServlet(ODEAxisServlet.class, "/processes/*").setInitOrder(1);
        server.start();
    }

    /** Stalls the thread that watches the folder of packages: it would try each refused one again, during a later test. */
    private static void holdPoller() throws InterruptedException {
        Thread poller = Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("DeploymentPoller"))
            .findAny().orElseThrow(() -> new IllegalStateException("ODE did not start"));
        synchronized (poller) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    /** Keeps the engine from calling or looking up any other host, whatever a process says. */
    private static class LoopbackOnly extends SecurityManager {
        @Override public void checkPermission(Permission permission) {}
        @Override public void checkPermission(Permission permission, Object context) {}

        @Override public void checkConnect(String host, int port) {
            if (!host.equals("127.0.0.1") && !host.equals("localhost")) {
                throw new SecurityException("ODE may call only 127.0.0.1, and not " + host);
            }
        }

        @Override public void checkConnect(String host, int port, Object context) {
            checkConnect(host, port);
        }
    }
}
