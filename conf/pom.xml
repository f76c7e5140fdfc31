<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jdapl</groupId>
    <artifactId>jdapl-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>jdapl-conf</artifactId>
  <description>The shipped dat.conf and logging set-up.</description>

  <properties>
    <module.name>org.jdapl.conf</module.name>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${project.basedir}</directory>
        <!-- Not the jar's root, where Log4j would take this set-up for an application's own. -->
        <targetPath>org/jdapl/conf</targetPath>
        <includes>
          <include>*.conf</include>
          <include>*.properties</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
