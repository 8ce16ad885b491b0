; Puts the CLI on the user's PATH. NSIS cuts long strings short, so PowerShell does the edit. The value is read
; and written unexpanded, so that entries such as %USERPROFILE%\bin stay as they are.

!macro FITOUT_EDIT_PATH ADDITION
  System::Call 'kernel32::SetEnvironmentVariable(t "FITOUT_FOLDER", t "$INSTDIR")'
  nsExec::Exec `powershell -NoProfile -NonInteractive -Command "$$key = [Microsoft.Win32.Registry]::CurrentUser.OpenSubKey('Environment', $$true); $$others = @($$key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $$_ -and $$_ -ne $$env:FITOUT_FOLDER }); $$key.SetValue('Path', (($$others + ${ADDITION}) -join ';'), 'ExpandString')"`
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=5000
!macroend

!macro NSIS_HOOK_POSTINSTALL
  !insertmacro FITOUT_EDIT_PATH "$$env:FITOUT_FOLDER"
!macroend

!macro NSIS_HOOK_POSTUNINSTALL
  !insertmacro FITOUT_EDIT_PATH "@()"
!macroend
