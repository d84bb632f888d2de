package petrel;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Runs the engine whose Spring Boot starter is on the class path, with its own REST API. */
@SpringBootApplication(proxyBeanMethods = false)
public class Host {
    public static void main(String[] args) {
        SpringApplication.run(Host.class, args);
    }
}
