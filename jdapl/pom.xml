<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jdapl</groupId>
    <artifactId>jdapl-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>jdapl</artifactId>
  <description>The one dependency of an application: the registry, the providers, channels and messaging.</description>

  <properties>
    <module.name>org.jdapl</module.name>
    <!-- It has only a module descriptor. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-registry</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-messaging</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-channel</artifactId>
    </dependency>
    <dependency>
      <!-- For its own libraries, which the module descriptor names. -->
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-scif</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-openib</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-scm</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-mcm</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-proxy</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>${project.basedir}/..</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
