<?xml version="1.0" encoding="UTF-8"?>
<!-- Puts the consumer's sources under the linters. Its own pom has no parent, like a user's. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.leverage</groupId>
    <artifactId>leverage-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>leverage-consumer</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.leverage</groupId>
      <artifactId>leverage</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>consumer/src/main/java</sourceDirectory>
  </build>
</project>
