/** The {@code cosmos.*} settings: the account, the credentials, the captured containers and their delete marks. */
package io.headwater.cosmos.config;
