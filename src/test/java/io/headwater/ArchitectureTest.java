package io.headwater;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final Map<String, List<String>> DATABASES = Map.of(
            "io.headwater.mongodb..", List.of("com.mongodb..", "org.bson.."),
            "io.headwater.cosmos..", List.of("com.azure.."),
            "io.headwater.neo4j..", List.of("org.neo4j.."));

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.headwater");

    @Test
    void theEngineImportsNoDriverAndNoDatabase() {
        Stream.of(
                        "model",
                        "config",
                        "spi",
                        "record",
                        "offset",
                        "runtime",
                        "metrics",
                        "connect",
                        "replay",
                        "command",
                        "audit",
                        "check",
                        "translate")
                .forEach(stage -> assertKeepsApart("io.headwater." + stage + ".."));
    }

    @Test
    void noDatabaseImportsAnotherOrItsDriver() {
        DATABASES.keySet().forEach(ArchitectureTest::assertKeepsApart);
    }

    /** A check writes to its server, and a connector never may. */
    @Test
    void noConnectorUsesACheck() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.headwater..check")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.headwater..check")
                .check(SOURCE);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.headwater.(**)").should().beFreeOfCycles().check(SOURCE);
    }

    @Test
    void stagesFormNoCycleThroughTheirSubpackages() {
        slices().matching("io.headwater.(*)..").should().beFreeOfCycles().check(SOURCE);
    }

    @Test
    void onlyClientPackagesUseTheDriversInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.headwater.*.client")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "com.mongodb..internal..",
                        "org.bson..internal..",
                        "com.azure..implementation..",
                        "org.neo4j..internal..",
                        "org.neo4j.bolt..")
                .check(SOURCE);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(SOURCE.stream()
                        .filter(type -> !type.isAnonymousClass())
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    private static void assertKeepsApart(String own) {
        String[] foreign = DATABASES.entrySet().stream()
                .filter(database -> !database.getKey().equals(own))
                .flatMap(database -> Stream.concat(Stream.of(database.getKey()), database.getValue().stream()))
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage(own)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(foreign)
                .check(SOURCE);
    }
}
