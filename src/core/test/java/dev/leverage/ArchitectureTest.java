package dev.leverage;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may depend on whom. */
class ArchitectureTest {
  private static final String API = "dev.leverage";
  private static final String[] COMMAND_LINE = {
    "..internal.cli..", "..internal.io..", "..internal.plot.."
  };

  private static JavaClasses source;

  @BeforeAll
  static void readTheSource() {
    source =
        new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_JARS)
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages(API);
  }

  @AfterAll
  static void forgetTheSource() {
    source = null;
  }

  /** LAPACK's QR and SVD work on the host's arrays, whichever back end is open. */
  @Test
  void onlyTheEngineNamesABackEnd() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internal.backend.*")
        .and()
        .doNotBelongToAnyOf(Engine.class)
        .should()
        .dependOnClassesThat(
            resideInAPackage("..internal.backend.*").and(not(simpleName("Lapack"))))
        .check(source);
  }

  @Test
  void algorithmsDoNotAskWhichBackEndTheyRunOn() {
    noClasses()
        .that()
        .resideOutsideOfPackages(API, "..internal.backend..", "..internal.run", "..internal.cli..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(BackendKind.class)
        .check(source);
  }

  @Test
  void backEndsShareNothingButTheDeviceCode() {
    slices()
        .matching("..internal.backend.(*)")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(
            resideInAnyPackage("..cuda", "..opencl"), resideInAPackage("..backend.gpu"))
        .check(source);
  }

  @ParameterizedTest
  @CsvSource({
    "jcuda.., cuda",
    "org.bytedeco.cuda.., cuda",
    "org.jocl.., opencl",
    "org.bytedeco.openblas.., cpu",
    "org.bytedeco.javacpp.., [cpu|cuda]"
  })
  void onlyABackEndImportsItsBinding(String binding, String backend) {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.leverage.internal.backend." + backend)
        .and()
        .doNotHaveSimpleName("NativeJars")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(binding)
        .check(source);
  }

  /** The command line's dependencies are optional, so a library user does not have them. */
  @Test
  void theLibraryNeedsNothingOfTheCommandLine() {
    classes()
        .that()
        .resideOutsideOfPackages(COMMAND_LINE)
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(
                    "dev.leverage..",
                    "java..",
                    "com.sun.management",
                    "org.jspecify..",
                    "org.apache.commons.numbers..",
                    "org.bytedeco..",
                    "org.jocl..",
                    "jcuda..")
                .and(not(resideInAnyPackage(COMMAND_LINE))))
        .check(source);
  }

  @Test
  void noPublicSignatureShowsAnInternalType() {
    List<String> signatures = new ArrayList<>();
    for (JavaClass type : source.that(resideInAPackage(API))) {
      if (Modifier.isPublic(type.reflect().getModifiers())) {
        signatures.addAll(signatures(type.reflect()));
      }
    }
    assertTrue(signatures.stream().anyMatch(signature -> signature.contains("Engine.scores(")));
    assertEquals(
        List.of(), signatures.stream().filter(s -> s.contains("dev.leverage.internal")).toList());
  }

  private static List<String> signatures(Class<?> type) {
    return Stream.of(
            Stream.of(type.toGenericString()),
            Stream.ofNullable(type.getGenericSuperclass()).map(t -> type + " extends " + t),
            Stream.of(type.getGenericInterfaces()).map(Type::getTypeName),
            Stream.of(type.getConstructors()).map(c -> c.toGenericString()),
            Stream.of(type.getMethods()).map(m -> m.toGenericString()),
            Stream.of(type.getFields()).map(f -> f.toGenericString()))
        .flatMap(part -> part)
        .toList();
  }
}
