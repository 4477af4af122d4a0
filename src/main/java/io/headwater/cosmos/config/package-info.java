/** The {@code cosmos.*} settings: the account, the credentials, the captured containers and their delete marks. */
@NullMarked
package io.headwater.cosmos.config;

import org.jspecify.annotations.NullMarked;
