/* The whole job over a real OpenSSH server, started on loopback with throwaway keys. */
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../support/console.h"
#include "../support/support.h"

static int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    bool is_bound = bind(probe, (struct sockaddr *)&address, size) == 0 &&
                    getsockname(probe, (struct sockaddr *)&address, &size) == 0;
    close(probe);
    return is_bound ? ntohs(address.sin_port) : 0;
}

/* The server stays in the foreground of a terminal of its own, so that it ends with the test. */
static bool start_server(Console *server)
{
    int port = free_port();
    Outcome prepared =
        shell("ssh-keygen -qt ed25519 -N '' -f host && ssh-keygen -qt ed25519 -N '' -f user && "
              "printf 'ListenAddress 127.0.0.1:%d\\nHostKey %%s/host\\nAuthorizedKeysFile "
              "%%s/user.pub\\nStrictModes no\\nPidFile none\\nPasswordAuthentication "
              "no\\nSubsystem sftp internal-sftp\\n' \"$PWD\" \"$PWD\" >server && "
              "printf 'Host node\\nHostName 127.0.0.1\\nPort %d\\nIdentityFile "
              "%%s/user\\nIdentitiesOnly yes\\nBatchMode yes\\nUserKnownHostsFile "
              "%%s/known\\nStrictHostKeyChecking accept-new\\n' \"$PWD\" \"$PWD\" >client",
              port, port);
    console_start(server, 200, 24,
                  "exec \"$(PATH=$PATH:/usr/sbin command -v sshd)\" -D -e -f \"$PWD/server\"");
    return !prepared.status && console_expect(server, "Server listening") &&
           !shell("ssh -F client node true").status;
}

TEST(browse_slice_fetch_and_open)
{
    Console server;
    if (!start_server(&server)) {
        print_message("sshd cannot run here: %s%s\n", read_file(".errors"),
                      buffer_text(&server.output));
        console_close(&server);
        if (getenv("CI"))
            fail();
        skip();
    }
    generate(&nsys_writer, "run.sqlite", &USUAL_RUN);
    Console client;
    console_start(&client, 160, 40,
                  "exec ssh -t -F client node \"cd '$PWD' && LANG=C.UTF-8 GPUSCOPE_SCP_HOST=node "
                  "'$(command -v gpuscope)' run.sqlite\"");
    assert_true(console_expect(&client, "ampere_fp16_s16816gemm"));
    console_keys(&client, "t 3 Enter M");
    assert_true(console_expect(&client, "in the step"));
    console_keys(&client, "x ^U it's Space $(one).sqlite Enter");
    assert_true(console_expect(&client, "Slice it again"));
    Text line = text_before(text_after(text_of(console_text(&client)), "\nscp "), "\n");
    output_of("mkdir home && cd home && scp -F ../client %.*s", (int)line.length, line.bytes);
    assert_contains(output_of("gpuscope info home --format json"),
                    "\"kernel\": 156,"); /* 78 on each GPU */
    console_send(&client, "qq");
    assert_true(console_await_end(&client) && !client.status);
    assert_contains(output_of("ssh -F client node \"cd '$PWD' && '$(command -v gpuscope)' slice "
                              "run.sqlite --step 3 -o -\" | gpuscope info - --format json"),
                    "\"kernel\": 156,");
    console_close(&client);
    console_close(&server);
}

RUN_TESTS(T(browse_slice_fetch_and_open))
