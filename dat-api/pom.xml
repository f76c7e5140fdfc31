<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jdapl</groupId>
    <artifactId>jdapl-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>jdapl-dat-api</artifactId>
  <description>The public interfaces and value types of DAT 2.0.</description>

  <properties>
    <module.name>org.jdapl.dat</module.name>
  </properties>

  <dependencies>
    <dependency>
      <!-- Netty, JBoss Logging and Commons Logging choose Log4j whenever its API is there, so it must not be passed on.
           -->
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-api</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
