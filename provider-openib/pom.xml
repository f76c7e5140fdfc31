<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jdapl</groupId>
    <artifactId>jdapl-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>jdapl-provider-openib</artifactId>
  <description>The verbs device, and the connection manager over rdma_cm. Internal.</description>

  <properties>
    <module.name>org.jdapl.internal.openib</module.name>
    <!-- Structs are whole heap buffers from Verbs.struct, which this check cannot see. -->
    <errorprone.flags>-Xplugin:ErrorProne -Xep:ByteBufferBackingArray:OFF</errorprone.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jdapl</groupId>
      <artifactId>jdapl-provider-common</artifactId>
    </dependency>
  </dependencies>
</project>
