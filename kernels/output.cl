/* Output $n of a program, which is stored for every point. */
typedef $type element$n;
typedef $type$w vector$n;
#define store$n store_$type

