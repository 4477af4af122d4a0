/** The {@code neo4j.*} settings: the server, the credentials, and the selections that define tables. */
package io.headwater.neo4j.config;
