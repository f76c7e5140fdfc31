<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jdapl</groupId>
    <artifactId>jdapl-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>jdapl-messaging</artifactId>
  <description>Reliable tagged messages over datagrams, to many peers with no connections.</description>

  <properties>
    <module.name>org.jdapl.messaging</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-dat-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-common</artifactId>
    </dependency>
  </dependencies>
</project>
